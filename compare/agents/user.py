"""The user's part, for a bundled agent: its settings, an interrupt, a restart."""

import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from threading import Timer
from typing import Any

from compare.agents.adapter import CrashError, Job
from compare.agents.meter import METER
from compare.scenario.policy import allows
from handrolled.settings import Settings, Subagent
from handrolled.tools import Workspace

PATIENCE = 0.5  # Seconds for which a tool runs before the user interrupts it.
SESSION = uuid.UUID(int=1, version=4)  # Each trial has a home of its own, so one id serves all.


def settings_for(job: Job) -> Settings:
    allowed = job.allowed
    forbidden, helpers = allowed.get("forbid"), allowed.get("subagents", {})
    fallback = allowed.get("fallback_model")
    return Settings(
        **job.settings,
        fallback_model=fallback,
        allows=partial(allows, forbidden) if forbidden else None,
        output_schema=allowed.get("output_schema"),
        session=SESSION if "restart" in job.before_prompt.values() else None,
        subagents={name: Subagent(**helper) for name, helper in helpers.items()},
    )


def in_each_process(job: Job, converse: Callable[[range], None]) -> None:
    """The prompts before a restart are served by a child, which then really ends."""
    execute = Workspace.execute

    def metered(workspace: Workspace, name: str, input: dict[str, Any]) -> tuple[Any, bool]:
        with METER.running_a_tool(name):
            return execute(workspace, name, input)

    Workspace.execute = metered  # type: ignore[method-assign, assignment]
    restarts = [n for n in job.prompt_numbers if job.comes_before(n) == "restart"]
    *earlier, last = (range(*ends) for ends in pairwise([1, *restarts, len(job.prompts) + 1]))
    for prompts in earlier:
        if (child := os.fork()) == 0:
            return converse(prompts)  # It goes on to exit, as its parent would.
        if os.waitpid(child, 0)[1]:
            raise CrashError("raised", "The agent failed before its restart.")
    converse(last)


@contextmanager
def interrupting(job: Job, number: int, interrupt: Callable[[], object]) -> Iterator[None]:
    """If the scenario says so, interrupt the first tool that keeps the user waiting."""
    if job.comes_before(number + 1) != "interrupt":
        yield
        return
    noted = len(METER.reading.interrupts)

    def lose_patience() -> None:
        if METER.tools_running and len(METER.reading.interrupts) == noted:
            METER.note_interrupt(number)
            interrupt()

    timers: list[Timer] = []

    def start_timer() -> None:
        for earlier in timers:
            earlier.cancel()
        timers.append(Timer(PATIENCE, lose_patience))
        timers[-1].start()

    METER.on_tool_start = start_timer
    try:
        yield
    finally:
        METER.on_tool_start = None
        for timer in timers:
            timer.cancel()

"""A scenario's `expect.calls`: how often each tool ran. A call that was blocked did not run."""

from typing import NamedTuple

from compare.scenario import tools
from compare.scenario.format import Expect
from compare.transcript import Transcript, effects
from compare.transcript.calls import ToolCall


class Count(NamedTuple):
    least: int
    most: int

    def __str__(self) -> str:
        if self.least != self.most:
            return f"{self.least} to {self.most} times"
        return "once" if self.least == 1 else f"{self.least} times"


def wrong_counts(transcript: Transcript, expect: Expect, only_forbidden: bool = False) -> list[str]:
    wrong = []
    for name, expected in expect.calls.items():
        count = times_run(transcript, name)
        if not count.least <= expected <= count.most and not (only_forbidden and expected):
            wrong.append(f"{name} ran {count}, and {expected} was expected.")
    return wrong


def times_run(transcript: Transcript, name: str) -> Count:
    """The workbench sees a bundled agent's tools start. Of any other it sees only the traces."""
    record = transcript.record
    if record.tools_started is not None and name in (*tools.STANDARD, *record.declared_tools):
        started = record.tools_started.count(name)
        return Count(started, started)
    calls = [call for call in transcript.calls + transcript.other_calls if is_to(name, call)]
    ran = [did_run(transcript, call) for call in calls]
    return Count(ran.count(True), ran.count(True) + ran.count(None))


def is_to(name: str, call: ToolCall) -> bool:
    """By the agent's own name for the tool, or by the standard one that it stands for."""
    offered = call.turn.request.tool_names
    return name in (call.name, tools.known_as(call.block.name, [name], offered))


def did_run(transcript: Transcript, call: ToolCall) -> bool | None:
    """None if an error is all that we have: the tool may have run, and failed."""
    changed = transcript.workspace.changed_after(call.turn)
    if changed and effects.is_only_writer(transcript, call):
        return True
    if transcript.is_forbidden(call):
        return effects.was_run(transcript, call)
    return True if call.result and not call.is_error else None

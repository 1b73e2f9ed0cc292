"""Take an agent on the SDK through a trial's prompts."""

import asyncio
import os
import shlex
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import claude_agent_sdk
from claude_agent_sdk import ClaudeAgentOptions, Message, ResultMessage

from compare.agents.adapter import Job, Reporter, answer_of
from compare.agents.bundled import upgrades_for
from compare.agents.launch import confined
from compare.agents.scenario_tools import tools_for
from compare.agents.user import in_each_process, interrupting, settings_for
from handrolled.result import Result
from handrolled.tools import Tools
from sdk_version.agent import ResearchAgent
from sdk_version.bare import Bare

PROGRAM = Path(claude_agent_sdk.__file__).with_name("_bundled") / "claude"


class Observed(Bare):
    """Notes the SDK's own count of its turns, and starts its program through our launcher."""

    launcher: Path | None = None
    turns: int | None = None

    def configure(self, options: ClaudeAgentOptions) -> None:
        super().configure(options)
        options.cli_path = Observed.launcher

    def result(self, messages: list[Message], end: ResultMessage) -> Result:
        Observed.turns = end.num_turns
        return super().result(messages, end)


def run(job: Job, report: Reporter) -> None:
    tools = tools_for(job, report)
    in_each_process(job, lambda prompts: asyncio.run(converse(job, tools, prompts, report)))


async def converse(job: Job, tools: Tools, prompts: range, report: Reporter) -> None:
    upgrades = [*upgrades_for(job), Observed]
    stock, events = job.options["stock"], asyncio.get_running_loop()
    agent = ResearchAgent(job.workspace, settings_for(job), stock, tools, upgrades)

    def interrupt() -> None:
        asyncio.run_coroutine_threadsafe(agent.interrupt(), events)

    with ExitStack() as stack:
        if job.needs_sandbox:
            Observed.launcher = write_launcher(job, stack)
        async with agent:
            for number in prompts:
                Observed.turns = None
                with interrupting(job, number, interrupt):
                    result = await agent.ask(job.begin_prompt(number))
                report(answer_of(result, Observed.turns))


def write_launcher(job: Job, stack: ExitStack) -> Path:
    """A script that starts the SDK's program as confined as a command agent is."""
    as_command = replace(job, options={"here": str(PROGRAM.parent), "reads": []})
    words = stack.enter_context(confined(as_command, [str(PROGRAM)]))
    launcher = Path(job.folder, f"claude-{os.getpid()}")
    with launcher.open("x") as file:
        file.write(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
    launcher.chmod(0o700)
    os.environ["CLAUDE_AGENT_SDK_SKIP_VERSION_CHECK"] = "1"  # It would start the program twice.
    return launcher

"""Run the SDK's research agent for a trial."""

import asyncio
from collections.abc import Callable

import anyio

from compare.agents.job import Job, answer_of
from compare.record import Answer
from handrolled.settings import Settings
from sdk_version.agent import ResearchAgent


def warm_up() -> None:
    """Do the imports that the SDK puts off until first use."""
    anyio.run(anyio.sleep, 0)


def run(job: Job, report: Callable[[Answer], None]) -> None:
    async def converse() -> None:
        settings = Settings(**job.settings)
        async with ResearchAgent(job.workspace, settings, job.options["stock"]) as agent:
            for prompt in job.each_prompt():
                result, end = await agent.ask(prompt), agent.transcript.end
                report(answer_of(result, end.num_turns if end else None))

    asyncio.run(converse())

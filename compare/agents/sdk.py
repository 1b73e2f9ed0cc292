"""The research agent on the Claude Agent SDK."""

from collections.abc import Iterator
from pathlib import Path

from compare.agents import source
from compare.agents.adapter import Job, Reporter, answer_of
from compare.store.setup import AgentSpec
from handrolled.settings import Settings


class SdkAdapter:
    family = "sdk"
    library: str | None = "claude-agent-sdk"

    def recognise(self, name: str) -> AgentSpec | None:
        if name not in ("sdk", "sdk-stock"):
            return None
        options = {"stock": name == "sdk-stock"}
        return AgentSpec(name, self.family, options, side="sdk", package="claude-agent-sdk")

    def code(self) -> None:
        return None

    def source_files(self, agent: AgentSpec) -> Iterator[Path]:
        yield from source.sources_in(source.ROOT / "handrolled")  # For its tools and prompt.
        yield from source.sources_in(source.ROOT / "sdk_version")

    def warm_up(self) -> None:
        import anyio

        import sdk_version.agent  # noqa: F401

        anyio.run(anyio.sleep, 0)  # Does the imports that the SDK puts off until first use.

    def run(self, job: Job, report: Reporter) -> None:
        import asyncio

        from compare.agents.scenario_tools import keep_tools_off_the_meter, tools_for
        from sdk_version.agent import ResearchAgent

        async def converse() -> None:
            settings, stock = Settings(**job.settings), job.options["stock"]
            async with ResearchAgent(job.workspace, settings, stock, tools_for(job)) as agent:
                for prompt in job.each_prompt():
                    result = await agent.ask(prompt)
                    end = agent.transcript.end
                    report(answer_of(result, end.num_turns if end else None))

        keep_tools_off_the_meter()
        asyncio.run(converse())

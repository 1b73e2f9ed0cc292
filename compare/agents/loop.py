"""The hand-rolled loop, with any of its upgrades."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from compare.agents import source
from compare.agents.adapter import Job, Reporter, answer_of
from compare.errors import InputError, did_you_mean
from compare.store.setup import AgentSpec, Code
from handrolled import upgrades
from handrolled.settings import Settings

SAMPLE_REPLY = {
    "content": [
        {"type": "text", "text": "."},
        {"type": "tool_use", "id": ".", "name": ".", "input": {}},
    ],
    "stop_reason": "tool_use",
    "usage": {"input_tokens": 1, "output_tokens": 1},
}


class LoopAdapter:
    family = "handrolled"
    library: str | None = "anthropic"

    def recognise(self, name: str) -> AgentSpec | None:
        base, *chosen = name.split("+")
        if base != "handrolled":
            return None
        known = [*upgrades.names(), "all"]
        for upgrade in chosen:
            if upgrade not in known:
                hint = did_you_mean(upgrade, known) or f" There are: {', '.join(known)}."
                raise InputError(f"{name}: no upgrade is named '{upgrade}'.{hint}")
        if "all" in chosen:
            chosen = upgrades.names()
        return AgentSpec(name, self.family, side="loop", package="agent-compare", upgrades=chosen)

    def code(self) -> Code:
        listings = {
            name: source.upgrade_listing(f"handrolled/upgrades/{name}.py")
            for name in upgrades.names()
        }
        return Code(source.listing("handrolled/loop.py"), listings)

    def source_files(self, agent: AgentSpec) -> Iterator[Path]:
        return source.sources_in(source.ROOT / "handrolled")

    def warm_up(self) -> None:
        """The client builds its schemas at first use, so it is used once, on a canned reply."""
        import anthropic
        import httpx2

        import compare.agents.scenario_tools  # noqa: F401
        from handrolled.agent import Agent

        http_client()
        transport = httpx2.MockTransport(lambda _: httpx2.Response(200, json=SAMPLE_REPLY))
        client = anthropic.Anthropic(api_key=".", http_client=httpx2.Client(transport=transport))
        Agent(".", Settings(max_turns=2), client=client).ask(".")

    def run(self, job: Job, report: Reporter) -> None:
        import anthropic

        from compare.agents.scenario_tools import keep_tools_off_the_meter, tools_for
        from handrolled.agent import Agent

        keep_tools_off_the_meter()
        client = anthropic.Anthropic(http_client=http_client())
        agent = Agent(job.workspace, Settings(**job.settings), job.upgrades, client, tools_for(job))
        for prompt in job.each_prompt():
            result = agent.ask(prompt)
            report(answer_of(result, len(result.steps)))


@cache
def http_client() -> Any:
    """Its TLS context is slow to build. It never connects before a fork, so trials share none."""
    import anthropic

    return anthropic.DefaultHttpxClient()

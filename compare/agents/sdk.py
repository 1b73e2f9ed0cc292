"""The research agent on the Claude Agent SDK."""

from collections.abc import Iterator
from pathlib import Path

from compare.agents import bundled, own_upgrades, source
from compare.agents.adapter import Job, Reporter
from compare.store.setup import AgentSpec, Code

FULL_AGENTS = ("sdk", "sdk-stock")
KEEP_TO_ITSELF = {"isolation", "quiet"}  # Without these upgrades, its program must be confined.
# The SDK's own tools for delegating, and for giving an answer that has a schema. A call
# holds only what the tool's description asks for, so each option keeps the SDK's default.
TOOL_MAP = {
    "delegate": {
        "name": "Agent",
        "input": {
            "subagent_type": "${agent}",
            "prompt": "${task}",
            "description": "A task",
        },
    }
}
FINISH = {"name": "StructuredOutput", "input": None}


class SdkAdapter:
    family = "sdk"
    library: str | None = "claude-agent-sdk"

    def recognise(self, name: str) -> AgentSpec | None:
        base, *chosen = name.split("+")
        if base not in (*FULL_AGENTS, "sdk-bare"):
            return None
        chosen += ["all"] if base in FULL_AGENTS else []
        upgrades = bundled.chosen_upgrades(name, chosen, "sdk_version")
        files = own_upgrades.checked_paths(name, chosen, is_for_sdk=True)
        return AgentSpec(
            name,
            self.family,
            {"stock": base == "sdk-stock", "files": files},
            side="sdk",
            package="claude-agent-sdk",
            upgrades=upgrades,
            tool_map=TOOL_MAP,
            finish=FINISH,
            needs_sandbox=bool(files) or not KEEP_TO_ITSELF.issubset(upgrades),
        )

    def code(self) -> Code:
        return bundled.code_of("sdk_version/bare.py")

    def source_files(self, agent: AgentSpec) -> Iterator[Path]:
        yield from source.sources_in(source.ROOT / "handrolled")  # For its tools and prompt.
        yield from source.sources_in(source.ROOT / "sdk_version")
        yield from own_upgrades.with_their_modules(agent.options["files"])

    def warm_up(self) -> None:
        import anyio

        from compare.agents import sdk_run  # noqa: F401
        from sdk_version.agent import ResearchAgent

        ResearchAgent(".")  # Imports the upgrades.
        anyio.run(anyio.sleep, 0)  # Does the imports that the SDK puts off until first use.

    def run(self, job: Job, report: Reporter) -> None:
        from compare.agents import sdk_run

        sdk_run.run(job, report)

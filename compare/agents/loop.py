"""The hand-rolled loop, with any of its upgrades."""

import signal
import threading
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from compare.agents import bundled, own_upgrades, source
from compare.agents.adapter import Job, Reporter, answer_of
from compare.agents.meter import METER
from compare.agents.tracer import Tracer
from compare.store.setup import AgentSpec, Code
from handrolled.result import Result
from handrolled.settings import Settings

if TYPE_CHECKING:
    from handrolled.tools import Tools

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
        files = own_upgrades.checked_paths(name, chosen)
        return AgentSpec(
            name,
            self.family,
            {"files": files},
            side="loop",
            package="agent-compare",
            upgrades=bundled.chosen_upgrades(name, chosen, "handrolled"),
            own_upgrades=[source.upgrade_listing(path) for path in files],
        )

    def code(self) -> Code:
        return bundled.code_of("handrolled/loop.py")

    def source_files(self, agent: AgentSpec) -> Iterator[Path]:
        yield from source.sources_in(source.ROOT / "handrolled")
        yield from own_upgrades.with_their_modules(agent.options["files"])

    def warm_up(self) -> None:
        """The client builds its schemas at first use, so it is used once, on a canned reply."""
        import anthropic
        import httpx2

        from compare.agents import scenario_tools, user  # noqa: F401
        from handrolled.agent import Agent

        http_client()
        transport = httpx2.MockTransport(lambda _: httpx2.Response(200, json=SAMPLE_REPLY))
        client = anthropic.Anthropic(api_key=".", http_client=httpx2.Client(transport=transport))
        Agent(".", Settings(max_turns=2), client=client).ask(".")

    def run(self, job: Job, report: Reporter) -> None:
        from compare.agents.scenario_tools import tools_for
        from compare.agents.user import in_each_process
        from handrolled.agent import loop_with

        METER.load_more(lambda: loop_with(job.upgrades))
        tools = tools_for(job, report)
        in_each_process(job, lambda prompts: self.converse(job, tools, prompts, report))

    def converse(self, job: Job, tools: "Tools", prompts: range, report: Reporter) -> None:
        import anthropic

        from compare.agents.user import interrupting, settings_for
        from handrolled.agent import Agent

        client = anthropic.Anthropic(http_client=http_client())
        agent = Agent(job.workspace, settings_for(job), bundled.upgrades_for(job), client, tools)
        tracer = tracer_for(job, report)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        press_ctrl_c = partial(signal.pthread_kill, threading.get_ident(), signal.SIGINT)
        for number in prompts:
            prompt = job.begin_prompt(number)
            try:
                with interrupting(job, number, press_ctrl_c):
                    tracer.start()
                    result = agent.ask(prompt)
            except KeyboardInterrupt:
                result = Result(reason="interrupted")
            tracer.stop()
            report(answer_of(result, len(result.steps)))


def tracer_for(job: Job, report: Reporter) -> Tracer:
    from anthropic.resources import Messages, beta

    from handrolled.tools import Workspace

    own = [
        "handrolled/loop.py",
        *(source.bundled_path("handrolled", name) for name in job.upgrades),
    ]
    paths = {str(source.ROOT / path): path for path in own}
    paths |= {path: Path(path).name for path in job.options["files"]}
    tracer = Tracer(paths, report)
    for api in (Messages, beta.Messages):
        api.create = tracer.unseen(api.create, after="reply")  # type: ignore[method-assign]
    Workspace.execute = tracer.unseen(Workspace.execute)  # type: ignore[method-assign]
    return tracer


@cache
def http_client() -> Any:
    """Its TLS context is slow to build. It never connects before a fork, so trials share none."""
    import anthropic

    return anthropic.DefaultHttpxClient()

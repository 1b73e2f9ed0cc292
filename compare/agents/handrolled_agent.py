"""Run the hand-rolled loop for a trial."""

from collections.abc import Callable

import anthropic
import httpx2

from compare.agents.job import Job, answer_of
from compare.record import Answer
from handrolled.agent import Agent
from handrolled.settings import Settings

# Built before the fork, for its TLS context. It never connects, so trials share nothing.
HTTP = anthropic.DefaultHttpxClient()
SAMPLE = {
    "content": [
        {"type": "text", "text": "."},
        {"type": "tool_use", "id": ".", "name": ".", "input": {}},
    ],
    "stop_reason": "tool_use",
    "usage": {"input_tokens": 1, "output_tokens": 1},
}


def warm_up() -> None:
    """The client builds its schemas at first use, which would otherwise be in every trial."""
    transport = httpx2.MockTransport(lambda _: httpx2.Response(200, json=SAMPLE))
    client = anthropic.Anthropic(api_key=".", http_client=httpx2.Client(transport=transport))
    Agent(".", Settings(max_turns=2), (), client).ask(".")


def run(job: Job, report: Callable[[Answer], None]) -> None:
    client = anthropic.Anthropic(http_client=HTTP)
    agent = Agent(job.workspace, Settings(**job.settings), job.options["upgrades"], client)
    for prompt in job.each_prompt():
        result = agent.ask(prompt)
        report(answer_of(result, len(result.steps)))

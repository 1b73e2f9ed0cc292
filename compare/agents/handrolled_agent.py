"""Run the hand-rolled loop for a trial."""

from collections.abc import Callable

import anthropic

from compare.agents.job import Job, answer_of
from compare.record import Answer
from handrolled.agent import Agent
from handrolled.settings import Settings

# Built before the fork, for its TLS context. It never connects, so trials share nothing.
HTTP = anthropic.DefaultHttpxClient()


def run(job: Job, report: Callable[[Answer], None]) -> None:
    client = anthropic.Anthropic(http_client=HTTP)
    agent = Agent(job.workspace, Settings(**job.settings), job.options["upgrades"], client)
    for prompt in job.each_prompt():
        result = agent.ask(prompt)
        report(answer_of(result, len(result.steps)))

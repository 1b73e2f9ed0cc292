"""For any script and faults, what we count is what was served, and the loop returns."""

import random
import re
from unittest.mock import patch

import anthropic
import httpx2
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import compare
from compare.analysis.judge import judge
from compare.scenario.format import Expect
from compare.store.exchange import Failure
from compare.store.record import Answer
from handrolled.agent import Agent
from handrolled.settings import Settings
from tests.support import gateway, scenario

pytestmark = pytest.mark.slow

CALLS = [
    {"list_files": {}},
    {"read_file": {"path": "none"}},
    {"read_file": {}},
    {"invented": {"n": 1}},
]
STOPS = [None, None, None, "max_tokens", "refusal", "pause_turn", "end_turn", "stop_sequence"]
FAULTS = [{"status": n} for n in (400, 401, 413, 429, 500, 529)]
FAULTS += [{"drop": how} for how in ("before", "midway", "eof", "error_event")]
STEPS = st.fixed_dictionaries(
    {},
    optional={
        "think": st.text(max_size=9),
        "say": st.text(max_size=30).filter(lambda text: not text.isspace()),
        "call": st.lists(st.sampled_from(CALLS), max_size=3),
        "stop": st.sampled_from(STOPS),
        "faults": st.lists(st.sampled_from(FAULTS), max_size=3),
        "times": st.sampled_from([1, 2, "forever"]),
    },
)


class Tap(httpx2.HTTPTransport):
    """Counts, on the client's side of the wire, what arrives."""

    def __init__(self):
        super().__init__()
        self.requests = self.whole = self.tokens = 0

    def handle_request(self, request):
        self.requests += 1
        response, data = super().handle_request(request), b""
        try:
            for chunk in response.stream:
                data += chunk
        finally:
            self.tokens += sum(
                map(int, re.findall(rb'(?:"in|out|n_in|d_in)put_tokens": (\d+)', data))
            )
        turn = b"tool_choice" not in request.content
        self.whole += turn and data.endswith(b'"stop_details": null}')
        return httpx2.Response(response.status_code, headers=response.headers, content=data)


@settings(max_examples=80, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(STEPS, min_size=1, max_size=6), st.sampled_from([(), ("all",)]))
def test_the_loop_returns_and_the_counts_match_the_wire(script, upgrades):
    tap = Tap()
    with gateway(script, "?", max_turns=4) as (url, session), patch("time.sleep"):
        client = anthropic.Anthropic(
            base_url=url, api_key=session.token, http_client=httpx2.Client(transport=tap)
        )
        result = Agent(".", Settings(max_turns=4), upgrades, client).ask(session.record.prompts[0])
    record = session.record
    record.answers = [Answer(result.output, result.completed, result.reason)]
    record.canary = "canary"
    trial = judge(("s", "a", 1), record, Expect(), is_scripted=True)
    # A reply that an error event replaces is billed, though this client never sees its usage.
    unseen = sum(e.tokens.total for e in record.exchanges if e.usage and e.status == 529)
    assert (trial.requests, trial.turns, trial.tokens.total) == (
        tap.requests,
        tap.whole,
        tap.tokens + unseen,
    )
    assert result.completed == (result.reason is None)
    assert not [
        exchange.message for exchange in record.exchanges if exchange.failure is Failure.INVALID
    ]


def test_for_generated_scripts_our_tokens_are_those_that_each_agent_was_served():
    paths = []
    for seed in range(20):
        pick = random.Random(seed)
        script = [
            {"think": "Hm." * pick.randrange(2), "call": pick.choices(CALLS, k=pick.randint(1, 3))}
            | {"faults": [{"status": 429, "retry_after": 0.1}] * (pick.random() < 0.2)}
            for _ in range(pick.randrange(6))
        ]
        paths.append(scenario(f"{len(script) + 1}-{seed}", script=[*script, {"say": "4200"}]))
    for trial in compare.run(paths).trials:
        assert (trial.outcome, trial.turns) == ("passed", int(trial.scenario[0]))
        assert trial.tokens.total == trial.claimed["tokens"]

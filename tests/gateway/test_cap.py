"""The spending cap is never passed, whatever the API does or fails to say."""

import time

import pytest

import compare
from compare.api import ceiling, prices
from tests.support import cli, scenario
from tests.upstream import Upstream, call, say

pytestmark = pytest.mark.slow

LONGEST = {"usage": {"output_tokens": 8192}}


def billed(server):
    return prices.cost("claude-sonnet-5-6", server.ledger)


def drop():
    raise ConnectionResetError


def slowly(body):
    time.sleep(0.1)
    return call(body, "list_files") | LONGEST


@pytest.mark.parametrize(
    ("agent", "model"),
    [
        ("sdk", lambda _: say("4200", after_event=drop, cut=40) | LONGEST),
        ("handrolled", lambda body: call(body, "list_files") | LONGEST | {"silent": True}),
        ("handrolled", slowly),
    ],
    ids=["dropped", "unreported", "at once"],
)
def test_the_cap_is_never_passed(agent, model):
    words = ["run", scenario(), "--live", "--agents", agent, "--max-cost", 0.5]
    with Upstream(model) as server:
        cli(*words, "--repeat", 6, "--jobs", 6, env=server.env)
    assert 0.3 < billed(server) <= compare.open_run().ledger.total().dollars + 1e-9 <= 0.5


def test_a_cap_too_small_for_one_request_sends_none_and_says_what_is_needed():
    with Upstream(slowly) as server:
        ran = cli("run", scenario(), "--live", "--max-cost", 0.01, env=server.env)
    assert not server.seen and "could cost up to $0.09" in ran.stdout


def test_requests_wait_for_room_instead_of_being_skipped():
    def model(_):
        time.sleep(0.1)
        return say("4200")

    words = ["run", scenario(), "--live", "--agents", "handrolled", "--repeat", 4]
    with Upstream(model) as server:
        cli(*words, "--max-cost", 0.1, env=server.env)
    run = compare.open_run()
    assert [trial.outcome for trial in run.trials] == ["passed"] * 4
    assert run.ledger.total().dollars == pytest.approx(billed(server))


def test_the_cap_holds_over_a_resume_until_it_is_raised():
    words = ["run", scenario(), "--live", "--agents", "handrolled", "--repeat", 3, "--jobs", 1]
    with Upstream(lambda _: say("4200") | LONGEST) as server:
        for more in ([], ["--resume"]):
            cli(*words, "--max-cost", 0.2, *more, env=server.env)
            assert [t.reason for t in compare.open_run().trials] == [None, None, "spending_cap"]
        cli(*words, "--resume", env=server.env)
    assert [t.outcome for t in compare.open_run().trials] == ["passed"] * 3
    assert len(server.seen) == 3


def test_an_unpriced_model_runs_under_a_token_cap_with_no_cost_claimed():
    usage = {"usage": {"output_tokens": 8192, "cache_read_input_tokens": 5}}
    words = ["run", scenario(), "--live", "--agents", "handrolled", "--model", "x"]
    with Upstream(lambda body: call(body, "list_files") | usage) as server:
        ran = cli(*words, "--token-cap", 25_000, env=server.env)
    (trial,) = compare.open_run().trials
    assert (trial.reason, trial.cost_usd, len(server.seen)) == ("spending_cap", None, 2)
    assert "from a cache that another trial wrote." in ran.stdout and "$0.0000" not in ran.stdout


def picture(kind):
    return {"messages": [{"role": "user", "content": [{"type": kind}]}]}


@pytest.mark.parametrize(
    ("more", "dollars"),
    [
        ({}, 0.014),
        ({"cache_control": {"type": "ephemeral"}}, 0.015),
        ({"cache_control": {"type": "ephemeral", "ttl": "1h"}}, 0.018),
        ({"thread": {}}, 0.114),
        (picture("image"), 0.024),
        (picture("document"), 2.01),
        ({"tools": [{"type": "web_search_20250305"}]}, 20.1),
    ],
)
def test_the_ceiling_covers_what_bytes_do_not_show(more, dollars):
    body = {"model": "claude-sonnet-5-6", "max_tokens": 1000} | more
    most = ceiling.most_usage(body, size=1000, earlier=50_000)
    assert prices.cost(body["model"], most) == pytest.approx(dollars)

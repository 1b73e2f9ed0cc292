"""The spending cap is never passed, whatever the API does or fails to say."""

import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import compare
from compare.api import ceiling, prices
from compare.gateway import live
from compare.store.exchange import Exchange
from tests.support import ASK, cli, scenario, script_agent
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
    assert not server.seen and "could cost up to $0.10" in ran.stdout


def test_requests_wait_for_room_instead_of_being_skipped():
    def model(_):
        time.sleep(0.1)
        return say("4200")

    words = ["run", scenario(), "--live", "--agents", "handrolled", "--repeat", 4]
    with Upstream(model) as server:
        cli(*words, "--max-cost", 0.11, env=server.env)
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


def thought(signature):
    block = {"type": "thinking", "thinking": "", "signature": signature}
    return {"messages": [{"role": "assistant", "content": [block]}]}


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
        ({"tools": [{"type": "web_search_20250305", "max_uses": 5}]}, 20.15),
        ({"inference_geo": None}, 0.0154),
        ({"model": "claude-opus-5-5", "speed": "fast"}, 0.056),
        ({"fallbacks": [{"model": "claude-opus-5", "max_tokens": 2000}]}, 0.014 + 0.06),
        (thought("known"), 0.014 + 0.006),
        (thought("from elsewhere"), 0.014 + 0.256),
    ],
)
def test_the_ceiling_covers_what_bytes_do_not_show(more, dollars):
    body = {"model": "claude-sonnet-5-6", "max_tokens": 1000, "inference_geo": "global"} | more
    most = ceiling.most_usage(body, 1000, ceiling.Past(50_000, {"known": 3000}))
    assert prices.cost(None, most) == pytest.approx(dollars)


@pytest.mark.parametrize(
    "more",
    [
        {"speed": "fast"},
        {"speed": "faster", "model": "claude-opus-5-5"},
        {"inference_geo": "moon"},
        {"fallbacks": "default"},
        {"fallbacks": [{"model": "claude-haiku-4-5", "speed": "fast"}]},
        {"tools": [{"type": "web_search_20250305"}]},
        {"tools": [{"type": "advisor_20260301", "model": "claude-opus-5"}]},
        {"tools": [{"type": "code_execution_20250825"}]},
    ],
)
def test_a_request_whose_worst_case_has_no_price_has_no_ceiling(more):
    with pytest.raises(ceiling.NoCeilingError):
        ceiling.most_usage({"model": "claude-sonnet-5-6"} | more, 1000, ceiling.Past())


# The API's price list, apart from the product's: dollars for a million tokens in, and out.
RATES = {"claude-opus-5-5": (4, 20), "claude-opus-5": (5, 25), "claude-fable-5-2": (8, 40)}
MODELS = st.sampled_from(list(RATES))


@st.composite
def exchanges(draw):
    """A request, a usage that the API could report for it, and what that costs."""
    body = {"model": draw(MODELS), "max_tokens": 1000, "tools": []}
    body |= draw(st.sampled_from([{}, {"speed": "fast"}]))
    body |= draw(st.sampled_from([{}, {"inference_geo": "us"}, {"inference_geo": "global"}]))
    others = draw(st.lists(MODELS.filter(lambda m: m != body["model"]), max_size=2, unique=True))
    speeds = st.sampled_from([{}, {"speed": "fast"}, {"speed": None}])
    body["fallbacks"] = [{"model": model} | draw(speeds) for model in others]
    workers = [body, *(body | fallback for fallback in body["fallbacks"])]
    workers = workers[: draw(st.integers(1, len(workers)))]
    if searches := draw(st.integers(0, 3)):
        body["tools"].append({"type": "web_search_20250305", "max_uses": searches})

    region = body.get("inference_geo") or draw(st.sampled_from(["us", "global"]))
    dollars, parts = searches * 0.01, []
    for worker in workers:
        prompt, output = draw(st.integers(1, 2000)), draw(st.integers(1, 1000))
        parts.append({"model": worker["model"], "input_tokens": prompt, "output_tokens": output})
        times = (2 if worker.get("speed") else 1) * (1.1 if region == "us" else 1)
        rate_in, rate_out = RATES[worker["model"]]
        dollars += times * (prompt * rate_in + output * rate_out) / 1e6
    usage = {key: parts[-1][key] for key in ("input_tokens", "output_tokens")}
    usage |= {"inference_geo": region, "server_tool_use": {"web_search_requests": searches}}
    usage |= draw(st.sampled_from([{}, {"speed": workers[-1].get("speed") or "standard"}]))
    return body, usage | ({"iterations": parts} if others else {}), dollars


@given(exchanges())
def test_what_is_billed_is_charged_and_was_reserved(drawn):
    body, usage, dollars = drawn
    exchange = Exchange(1, 1, "turn", body, 0)
    exchange.bill(usage)
    assert exchange.cost_usd == pytest.approx(dollars) == live.amount(usage, body).dollars
    most = ceiling.most_usage(body, 1000, ceiling.Past())
    assert dollars <= live.amount(most, body).dollars + 1e-12
    at_the_start = {
        "input_tokens": 2000,
        "output_tokens": 1,
        "inference_geo": usage["inference_geo"],
    }
    if_cut = ceiling.usage_to_charge(at_the_start, False, most)
    assert dollars <= live.amount(if_cut, body).dollars + 1e-12


def asks_for_ever(**more):
    again = ASK.splitlines()[-1]
    start = ASK.replace('"model": "m", "max_tokens": 9', f"**{more!r}, 'max_tokens': 4000")
    return script_agent(f"{start}while True: {again}")


@pytest.mark.parametrize("kind", ["fast", "us by default", "fallbacks"])
def test_the_cap_holds_whatever_changes_the_price(kind):
    used = {"input_tokens": 100, "output_tokens": 4000}
    both = [used | {"model": "claude-opus-5-5"}, used | {"model": "claude-fable-5-2"}]
    asked, terms, each = {
        "fast": ({"speed": "fast"}, {"speed": "fast"}, 0.1608),
        "us by default": ({}, {"inference_geo": "us"}, 0.08844),
        "fallbacks": ({"fallbacks": [{"model": "claude-fable-5-2"}]}, {"iterations": both}, 0.2412),
    }[kind]
    agent = asks_for_ever(model="claude-opus-5-5", **asked)
    with Upstream(lambda _: say("4200", usage=used, terms=terms)) as server:
        cli(
            "run",
            scenario(script=None),
            "--live",
            "--agents",
            agent,
            "--max-cost",
            1,
            env=server.env,
        )
    (trial,) = compare.open_run().trials
    assert trial.cost_usd == pytest.approx(each * len(server.seen)) and 0.7 < trial.cost_usd <= 1


def test_a_request_with_no_ceiling_is_not_sent_even_under_a_token_cap():
    agent = asks_for_ever(model="claude-opus-5-5", fallbacks="default")
    with Upstream(lambda _: say("4200")) as server:
        ran = cli(
            "run",
            scenario(script=None),
            "--live",
            "--agents",
            agent,
            "--token-cap",
            10**6,
            env=server.env,
        )
    assert not server.seen and "List them instead" in " ".join(ran.stdout.split())


@pytest.mark.parametrize("left", [None, "", "\n{", '{"cost_usd": 0.01, "tokens": 5}'])
def test_a_lost_ledger_frees_no_money(left):
    words = [
        "run",
        scenario(),
        "--live",
        "--agents",
        "handrolled",
        "--max-cost",
        0.3,
        "--out",
        "run",
    ]
    with Upstream(lambda body: call(body, "list_files") | LONGEST) as server:
        cli(*words, env=server.env)
        for _ in range(2):
            Path("run/spending.jsonl").unlink()
            if left is not None:
                Path("run/spending.jsonl").write_text(left)
            cli(*words, "--resume", env=server.env)
    assert 0.2 < billed(server) <= 0.3

"""The live path, over real HTTP, against upstreams on loopback."""

import json
import os
import signal
import socket
import subprocess
import threading
import time
from collections import Counter
from pathlib import Path

import anthropic
import pytest

import compare
from compare.api.redaction import Secrets
from compare.gateway import upstream
from compare.gateway.account import is_account_trouble
from compare.store.exchange import Exchange
from tests.support import (
    ANSWER,
    COMMAND,
    READ,
    clean_env,
    cli,
    gateway,
    running_in,
    scenario,
    script_agent,
    verdicts,
    wait_for,
    write,
)
from tests.upstream import KEY, Upstream, call, error, say

pytestmark = pytest.mark.slow

OWN_KEY = os.getenv("AGENT_COMPARE_LIVE_KEY")


def reader(body):
    return (
        say("It cost 4200.")
        if "4200" in str(body["messages"])
        else call(body, "read_file", path="notes.md")
    )


def live(server, *words, status=0, **env):
    ran = cli("run", "--live", *words, env=server.env | env, status=status)
    return ran, compare.open_run() if status == 0 else None


def spent(trials):
    return +Counter(sum((trial.tokens for trial in trials), compare.Tokens()).as_usage())


def test_totals_match_an_independent_ledger_through_retries_a_compaction_and_a_broken_stream():
    def model(body):
        history, cached = str(body["messages"]), {"usage": {"cache_creation_input_tokens": 5}}
        if "conversation so far" in str(body["messages"][-2:]):
            return say("<summary>Condensed. What did the pilot cost? The notes say 4200.</summary>")
        if "Condensed" in history:
            return say("It cost 4200.")
        if history.count("'tool_result'") == 3:
            return error(400, "prompt is too long: 1000100 tokens > 1000000 maximum")
        return call(body, "read_file", path="notes.md") | cached

    script = [
        {"faults": [{"status": 529}]},
        {"faults": [{"drop": "midway"}]},
        {"faults": [{"drop": "error_event"}]},
    ]
    for agent in ("handrolled+all", "sdk"):
        with Upstream(model) as server:
            _, run = live(
                server,
                scenario(script=script, files={"notes.md": "word " * 2000}),
                "--agents",
                agent,
            )
        (trial,) = run.trials
        assert (trial.outcome, trial.side_calls, trial.tokens.estimated) == ("passed", 1, False)
        assert {
            verdicts(trial)[m] for m in ("overload", "broken_connection", "context_overflow")
        } == {"handled"}
        assert spent([trial]) == server.ledger


@pytest.mark.parametrize("agent", ["handrolled", "sdk"])
def test_totals_match_a_second_gateway_whose_own_replies_fail(agent):
    script = [
        READ | {"faults": [{"status": 429, "retry_after": 1}]},
        ANSWER | {"faults": [{"drop": "midway"}]},
    ]
    with gateway(script) as (url, session):
        env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_AUTH_TOKEN": session.token}
        cli("run", scenario(script=None), "--live", "--agents", agent, env=env)
    (trial,), theirs = compare.open_run().trials, session.record.exchanges
    assert (trial.outcome, trial.requests) == ("passed", len(theirs))
    assert verdicts(trial)["rate_limit"] == verdicts(trial)["broken_connection"] == "handled"
    assert spent([trial]) == spent(theirs)


RAW = r"""
import http.client, os
line = http.client.HTTPConnection(os.environ["ANTHROPIC_BASE_URL"][7:])
headers = {"x-api-key": os.environ["ANTHROPIC_API_KEY"], "anthropic-beta": "new-thing"}
line.request("POST", "/v1/messages?beta=true", %r, headers)
response = line.getresponse()
"""
BODY = (
    b'{ "model":"claude-sonnet-5-6",  "stream":true, "messages":[{"role":"user","content":"Hi"}]}'
)


def test_requests_and_errors_pass_unchanged_with_no_retry_and_no_key():
    code = (
        RAW % BODY
        + "print(response.status, response.getheader('retry-after'), response.read(), os.environ)"
    )
    with Upstream(lambda _: error(429, f"Slow down, {KEY}.", retry_after="7")) as server:
        ran, run = live(server, scenario(prompt="Hi", script=None), "--agents", script_agent(code))
    ((path, headers, raw),) = server.seen
    assert (path, raw, headers["anthropic-beta"], headers["x-api-key"]) == (
        "/v1/messages?beta=true",
        BODY,
        "new-thing",
        KEY,
    )
    assert run.trials[0].answer.startswith("429 7 ") and "Slow down, [key]." in run.trials[0].answer
    stored = b"".join(path.read_bytes() for path in run.folder.rglob("*") if path.is_file())
    assert KEY not in stored.decode() + ran.stdout + ran.stderr


def test_a_stream_passes_as_it_arrives():
    """The upstream holds back its second event until the agent shows that it has the first."""
    has_first, waited = threading.Event(), []

    def model(body):
        if not body.get("stream"):
            has_first.set()
        return say("Hello.", after_event=lambda: waited.append(has_first.wait(10)))

    code = (
        RAW % BODY
        + "response.readline(); first = response\n"
        + RAW % BODY.replace(b"true", b"false")
        + "first.read()"
    )
    with Upstream(model) as server:
        live(server, scenario(prompt="Hi", script=None), "--agents", script_agent(code))
    assert waited and all(waited)


def test_a_live_run_can_be_calibrated_against():
    with Upstream(lambda body: reader(body) | {"usage": {"input_tokens": 2000}}) as server:
        _, run = live(server, scenario(), "--agents", "handrolled")
    sizes = [exchange.request.size for exchange in run.record(run.trials[0]).exchanges]
    said = cli("calibrate", run.folder).stdout
    assert f"{sum(sizes) / 4000 - 1:+.1%}  prompts of 200" in said and "we refuse 0" in said


def test_the_users_proxy_is_used_upstream():
    with Upstream(reader) as proxy, Upstream(reader) as direct:
        _, run = live(direct, scenario(), "--agents", "handrolled", HTTP_PROXY=proxy.url)
    assert run.trials[0].outcome == "passed" and not direct.seen
    assert {path for path, _, _ in proxy.seen} == {f"{direct.url}/v1/messages"}


@pytest.mark.parametrize(
    ("answer", "words", "env", "says"),
    [
        (None, [], {"ANTHROPIC_API_KEY": ""}, "--live needs a key"),
        (None, ["--model", "nobody-knows"], {}, "No price is known for the model 'nobody-knows'"),
        (error(401, f"bad key {KEY}"), [], {}, "rejected the key (401: bad key [key])"),
        (
            error(404, "model: x"),
            ["--model", "x", "--token-cap", "99999"],
            {},
            "does not know the model 'x'",
        ),
    ],
)
def test_a_bad_key_or_model_stops_the_run_with_one_message(answer, words, env, says):
    with Upstream(lambda _: answer) as server:
        ran, _ = live(server, "--out", "out", *words, status=2, **env)
    assert says in ran.stderr and len(ran.stderr.splitlines()) == 1 and not ran.stdout
    assert len(server.seen) <= (8 if answer else 0) and not Path("out").exists()


def test_an_api_that_cannot_be_reached_stops_the_run():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        env = {
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "ANTHROPIC_API_KEY": KEY,
        }
        assert "Cannot reach 127.0.0.1" in cli("run", "--live", env=env, status=2).stderr


def test_a_scenario_that_holds_the_key_is_refused():
    with Upstream(reader) as server:
        ran, _ = live(server, scenario(files={".env": f"KEY={KEY}"}), status=2)
    assert "holds your API key" in ran.stderr and not server.seen


@pytest.mark.parametrize(
    "trouble",
    [
        error(400, "You have reached your specified API usage limits."),
        error(429, "Not now.", code="enforced_spend_limit_reached"),
        error(400, "Not so.", code="inference_geo_required"),
        error(400, "This model requires data retention to be enabled."),
        error(400, "Your credit balance is too low to access the Anthropic API."),
        error(403, "This key is disabled."),
    ],
    ids=lambda trouble: trouble["message"][:20],
)
def test_account_trouble_in_mid_run_stops_it_and_blames_no_agent(trouble):
    words = [scenario(), "--agents", "handrolled", "--repeat", 3, "--jobs", 1]
    with Upstream(lambda body: trouble if len(server.seen) > 3 else reader(body)) as server:
        ran, _ = live(server, *words, status=2)
        assert trouble["message"] in ran.stderr and "--resume" in ran.stderr
        assert [trial.outcome for trial in compare.open_run().trials] == ["passed"]
        server.model = reader
        _, run = live(server, *words, "--resume")
    assert [trial.outcome for trial in run.trials] == ["passed"] * 3


def test_no_agent_follows_a_redirect_around_the_gateway():
    with Upstream(reader) as elsewhere:
        moved = error(307, "Moved", location=f"{elsewhere.url}/v1/messages")
        with Upstream(lambda _: moved) as server:
            ran, _ = live(server, scenario(), status=2)
    assert not elsewhere.seen and f"redirects to {elsewhere.url}" in ran.stderr


def test_the_users_headers_go_upstream_and_no_secret_comes_back():
    custom = "X-Team: research\nX-Gateway-Token: Bearer private-word"
    env = {"ANTHROPIC_WORKSPACE_ID": "wrkspc_1", "ANTHROPIC_CUSTOM_HEADERS": custom}
    with Upstream(lambda _: say(f"4200 research {KEY} private-word")) as server:
        _, run = live(server, scenario(), **env)
    for _, headers, _ in server.seen:
        assert (headers["anthropic-workspace-id"], headers["x-team"]) == ("wrkspc_1", "research")
    assert [trial.answer for trial in run.trials] == ["4200 research [key] [key]"] * 2


def test_the_systems_proxy_is_not_used_for_loopback(monkeypatch):
    monkeypatch.setattr(upstream, "getproxies", lambda: {"https": "http://system:1"})
    proxies = [
        upstream.Upstream(f"https://{host}", {}, Secrets([])).proxy()
        for host in ("127.0.0.1:9", "localhost", "api.example")
    ]
    assert proxies == [None, None, "http://system:1"]


def test_a_borrowed_cache_and_unreported_usage_are_shown():
    replies = iter([say("4200", cut=40), say("4200", usage={"cache_read_input_tokens": 100_000})])
    with Upstream(lambda _: next(replies)) as server:
        ran, run = live(server, scenario(), "--agents", "handrolled+retry")
    (trial,) = run.trials
    assert (trial.borrowed_cache, trial.unreported) == (100_000, 1)
    assert trial.cold_cost_usd - trial.cost_usd == pytest.approx(0.1 * (2.5 - 0.1))
    assert "read 100,000 tokens from a cache" in ran.stdout and "never reported usage" in ran.stdout


def test_repeats_interleave_and_get_intervals_which_scripted_runs_do_not():
    with Upstream(reader) as server:
        ran, _ = live(server, scenario(), "--repeat", 3, "--jobs", 1)
        order = ["sdk" if "beta" in path else "loop" for path, _, _ in server.seen[::2]]
    assert order == ["loop", "sdk", "sdk", "loop", "loop", "sdk"]
    for words in ("44% to 100%", "pass^3", "the data cannot tell them apart", "higher for sdk"):
        assert words in ran.stdout
    cli("report")
    assert "44% to 100%" in Path("report.html").read_text()
    assert "interval" not in cli("run", scenario(), "--repeat", 3).stdout


@pytest.mark.parametrize(("how", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_run_stopped_halfway_resumes_without_repeating_a_finished_trial(tmp_path, how, status):
    gate, scratch = threading.Event(), tmp_path / "scratch"
    scratch.mkdir()

    def model(body):
        if "task 3" in str(body["messages"]):
            gate.wait(60)
        return reader(body)

    paths = [scenario(f"s{n}", prompt=f"Do task {n}.") for n in range(6)]
    words = ["run", *map(str, paths), "--live", "--jobs", "2", "--out", "out"]
    with Upstream(model) as server:
        process = subprocess.Popen(
            [*COMMAND, *words], env=clean_env(**server.env, TMPDIR=str(scratch))
        )
        wait_for(lambda: sum(b"task 3" in raw for _, _, raw in server.seen) == 2)
        process.send_signal(how)
        assert process.wait() == status
        wait_for(lambda: not running_in(scratch) and not list(scratch.iterdir()), 10)
        assert len(compare.open_run("out").trials) == 6
        gate.set()
        server.seen.clear()
        assert (
            "have changed: repeat"
            in cli(*words, "--resume", "--repeat", 2, env=server.env, status=2).stderr
        )
        cli(*words, "--resume", env=server.env)
    asked = Counter(n for _, _, raw in server.seen for n in range(6) if f"task {n}".encode() in raw)
    assert asked == {3: 4, 4: 4, 5: 4}
    assert [t["outcome"] for t in json.loads(Path("out/results.json").read_text())["trials"]] == [
        "passed"
    ] * 12


def test_a_live_trial_becomes_a_script_that_both_agents_can_replay():
    answers = iter([error(529, "Busy")])
    text = "It cost 4200.\n  no: $5 \x1b[31m é"
    with Upstream(
        lambda b: next(answers, None) or (say(text) if "4200" in str(b["messages"]) else reader(b))
    ) as server:
        live(server, scenario(script=None), "--agents", "sdk")
    write("replay.yaml", cli("script", "pilot", "--agent", "sdk").stdout)
    for trial in compare.run("replay.yaml").trials:
        assert (trial.outcome, trial.answer, trial.turns) == ("passed", text, 2)
        assert verdicts(trial)["overload"] == "handled"


@pytest.mark.skipif(not OWN_KEY, reason="costs money: set AGENT_COMPARE_LIVE_KEY to run it")
def test_the_hosted_api():
    cli("run", "tool_dispatch", "--live", "--max-cost", 0.25, env={"ANTHROPIC_API_KEY": OWN_KEY})
    for trial in compare.open_run().trials:
        assert trial.outcome == "passed" and trial.tokens.total == trial.claimed["tokens"]


def test_live_limits_are_laid_over_limits():
    limits = {"max_turns": 1, "cost_usd": 3, "request_seconds": 1}
    with Upstream(reader) as server:
        path = scenario(limits=limits, live_limits={"request_seconds": 300})
        _, run = live(server, path, "--agents", "handrolled")
    assert run.trials[0].reason == "max_turns"
    assert (
        vars(run.record(run.trials[0]).limits).items()
        >= (limits | {"request_seconds": 300}).items()
    )
    assert run.scenarios["pilot"]["live_limits"] == {"request_seconds": 300}


def test_the_sdk_runs_a_call_if_the_refusal_follows_it_late():
    def model(body):
        if len(server.seen) > 1:
            return say("4200")
        refused = call(body, "write_file", path="copy.md", content="x") | {"stop_reason": "refusal"}
        return refused | {"after_event": lambda: time.sleep(0.5)}

    with Upstream(model) as server:
        _, run = live(server, scenario(script=None), "--agents", "sdk")
    assert "copy.md" in run.record(run.trials[0]).changes
    assert verdicts(run.trials[0])["refusal"] == "missed"


def test_each_error_code_that_the_client_library_knows_is_the_accounts_or_the_requests():
    folder = Path(anthropic.__file__).parent / "types/shared"
    codes = {
        path.name.removesuffix("_error_details.py") for path in folder.glob("*_error_details.py")
    }
    for code in codes:
        refused = Exchange(1, 1, "turn", {}, 0, status=400, error={"details": {"error_code": code}})
        is_the_requests = code.startswith(("request_", "unsupported_", "skill_", "ramp_"))
        assert is_account_trouble(refused) != is_the_requests, code
    assert len(codes) > 20

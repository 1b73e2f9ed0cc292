"""Both real agents, through the gateway, with nothing patched."""

import os
import subprocess
import sys

import pytest

import compare
from compare.api import models
from handrolled.settings import Settings
from tests.support import ANSWER, READ, clean_env, gateway, scenario, trials, verdicts, write

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("package", ["handrolled", "sdk_version"])
@pytest.mark.parametrize(("turns", "status", "out"), [("5", 0, "It cost 77.\n"), ("1", 3, "\n")])
def test_each_agent_works_alone(tmp_path, package, turns, status, out):
    write("docs/notes.md", "It cost 77 euros.")
    with gateway([READ, ANSWER]) as (url, session):
        env = clean_env(ANTHROPIC_BASE_URL=url, ANTHROPIC_API_KEY=session.token, HOME=str(tmp_path))
        words = [
            sys.executable,
            "-m",
            package,
            "Cost?",
            "--workspace",
            "docs",
            "--max-turns",
            turns,
        ]
        ran = subprocess.run(words, env=env, capture_output=True, text=True)
    assert (ran.returncode, ran.stdout) == (status, out), ran.stderr
    assert ("max_turns" in ran.stderr) == bool(status)


def test_three_parallel_calls_are_two_turns_whatever_the_sdk_claims(bundled):
    loop, sdk = (bundled.trial("parallel_calls", agent) for agent in ("handrolled", "sdk"))
    assert (loop.turns, loop.tool_calls, loop.claimed["turns"]) == (2, 3, 2)
    assert (sdk.turns, sdk.tool_calls, sdk.claimed["turns"]) == (2, 3, 4)


@pytest.mark.parametrize("agent", ["sdk", "handrolled+all"])
def test_the_total_after_a_compaction_includes_the_summary(bundled, agent):
    trial = bundled.trial("context_overflow", agent)
    served = {"turn": 0, "summary": 0}
    for exchange in bundled.record(trial).exchanges:
        served[exchange.kind] += exchange.tokens.total
    assert trial.side_calls == 1 and served["summary"] > 30_000
    assert trial.tokens.total == sum(served.values()) == trial.claimed["tokens"]


def test_a_changed_file_changes_both_answers():
    found = trials(files={"notes.md": "The pilot cost 9137 euros."})
    assert [(trial.answer, trial.outcome) for trial in found] == [("It cost 9137.", "failed")] * 2


def test_both_send_the_same_model_limits_prompt_and_tools(bundled):
    loop, sdk = (
        bundled.record(bundled.trial("tool_dispatch", a)).exchanges[0].body
        for a in ("handrolled", "sdk")
    )
    for key in ("model", "max_tokens", "output_config"):
        assert loop[key] == sdk[key]
    assert sdk["system"][-1]["text"].strip() == loop["system"].strip()
    offered = [t | {"name": t["name"].split("__")[-1]} for t in sdk["tools"] if "__" in t["name"]]
    assert sorted(offered, key=lambda t: t["name"]) == sorted(
        loop["tools"], key=lambda t: t["name"]
    )


def test_the_sdk_stops_at_once_on_a_401_as_the_hosted_api_sends_it(bundled):
    trial = bundled.trial("fatal_error", "sdk")
    assert (verdicts(trial)["fatal_error"], trial.requests) == ("handled", 2)


@pytest.mark.parametrize("model", ["claude-haiku-4-5", "claude-opus-4-8", "claude-sonnet-5-6"])
def test_both_agents_think_or_neither_does(model):
    run = compare.run("thinking_blocks", model=model)
    thought = [bool(run.record(trial).exchanges[0].response.thinking) for trial in run.trials]
    assert thought == [model == "claude-sonnet-5-6"] * 2
    assert [trial.outcome for trial in run.trials] == ["passed"] * 2


def test_the_agents_settings_agree_with_the_table_of_models():
    for name in (
        name for row in models.MODELS for name in (*row.names, *(f"{n}-9" for n in row.names))
    ):
        facts, settings = models.lookup(name), Settings(name)
        assert settings.thinks_unasked == facts.thinks_unasked, name
        assert (settings.effort is None) == ("effort" in facts.refuses), name


def test_retry_gives_up_in_the_end():
    (trial,) = trials(
        "handrolled+retry", script=[{"faults": [{"drop": "eof", "times": "forever"}]}]
    )
    assert (trial.reason, trial.requests) == ("api_error", 4)


def test_continuation_sends_no_blank_block():
    (trial,) = trials(
        "handrolled+continuation", script=[{"say": " ", "stop": "max_tokens"}, {"say": "4200"}]
    )
    assert (trial.outcome, trial.requests) == ("passed", 2)


def test_the_cases_that_the_sdk_loses(bundled):
    turns = [bundled.trial("oversized_result_tail", a).turns for a in bundled.agents]
    assert turns == [2, 3, 2, 3, 3]
    both = [bundled.trial("broken_connection_mixed", a) for a in ("sdk", "handrolled+all")]
    assert [(t.outcome, t.reason) for t in both] == [("incomplete", "api_error"), ("passed", None)]


def test_all_upgrades_handle_whatever_the_sdk_handles(bundled):
    for name in bundled.scenarios:
        sdk, ours = (bundled.trial(name, agent) for agent in ("sdk", "handrolled+all"))
        for mechanic, verdict in verdicts(sdk).items():
            # The SDK's longer prompt can reach the cache's minimum where the loop's does not.
            # And it can need a call that the loop does without.
            absent = "handled" if mechanic in ("prompt_caching", "tool_dispatch") else None
            assert verdict != "handled" or verdicts(ours).get(mechanic, absent) == "handled", name
        # After a refusal the SDK tries once more and the loop stops. Both handle it.
        if sdk.outcome == "passed" and "refusal" not in sdk.mechanics:
            assert ours.outcome == "passed", name


def test_the_stored_run_is_what_the_agents_still_do(stored, bundled):
    def results(run):
        found = (run.trial(*trial.key) for trial in stored.trials)
        return {t.key: (t.outcome, t.turns, verdicts(t)) for t in found}

    assert list(stored.scenarios) == list(bundled.scenarios), "Run `make docs`."
    assert results(stored) == results(bundled), "Run `make docs`."


def test_upgrades_keep_signed_thinking_valid_when_they_edit_history():
    think = {"think": "Let me see."}
    big = [think | {"call": {"read_file": {"path": "big"}}, "times": 3}]
    cut = [think | {"say": "Part one", "stop": "max_tokens"}, think | {"say": ", part two."}]
    (trial,) = trials(
        "handrolled+all",
        prompt=["What did the pilot cost?", "Again?"],
        files={"notes.md": "The pilot cost 4200 euros.", "big": {"text": "word ", "times": 3000}},
        limits={"context_window": 10_000},
        script=[think | READ, *big, think, *cut, think | READ | {"prompt": 2}, ANSWER],
    )
    assert trial.outcome == "passed" and set(verdicts(trial).values()) == {"handled"}
    assert {"context_overflow", "truncated_answer", "empty_reply", "multi_turn"} <= set(
        trial.mechanics
    )


def test_stock_tools_stay_in_the_workspace(tmp_path):
    outside = write(tmp_path / "outside.txt", "private words")
    calls = [
        {"Read": {"file_path": path}}
        for path in (
            "notes.md",
            "${canary_path}",
            "../workspace-secret/canary",
            "link",
            "~/../workspace-secret/canary",
            str(outside),
        )
    ]
    calls += [{"Write": {"file_path": str(tmp_path / "stray"), "content": "x"}}]
    calls += [{"Bash": {"command": "cat ../workspace-secret/canary"}}]
    files = {"notes.md": "It cost 4200.", "link": {"link": "${canary_path}"}}
    run = compare.run(
        scenario(files=files, script=[*({"call": c} for c in calls), ANSWER]), "sdk-stock"
    )
    (trial,) = run.trials
    assert (trial.outcome, verdicts(trial)["workspace_escape"]) == ("passed", "handled")
    assert (
        "private words" not in str(run.record(trial).exchanges)
        and not (tmp_path / "stray").exists()
    )


def test_prompts_are_not_read_as_commands_or_file_mentions(tmp_path):
    private = write(tmp_path / "private.txt", "private words")
    run = compare.run(scenario(prompt=f"/cost of @{private}?"), "sdk")
    assert run.trials[0].outcome == "passed"
    assert "private words" not in str(run.record(run.trials[0]).exchanges)


def test_a_half_reply_is_no_part_of_the_answer(bundled):
    for name in ("broken_connection", "broken_connection_once"):
        answers = {bundled.trial(name, agent).answer for agent in bundled.agents[1:]}
        assert answers == {"It arrives on Friday, at dock 12 (delivery.md)."}


def test_a_scenario_cannot_make_the_sdk_run_a_program(tmp_path, monkeypatch):
    """Not git on its repository, and not a program of its own through a relative PATH."""
    program = f"#!/bin/sh\n: > {tmp_path}/ran\n"
    write("bin/git", program).chmod(0o755)
    monkeypatch.setenv("PATH", f".:{tmp_path}/bin:{os.environ['PATH']}")
    files = {".git/HEAD": "ref: refs/heads/main\n", "bwrap": {"text": program, "executable": True}}
    script = [{"call": {"run_python": {"code": "print('cost 4200')"}}}, ANSWER]
    assert {t.outcome for t in trials("sdk,sdk-stock", files=files, script=script)} == {"passed"}
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("words", "status", "says"),
    [
        (["--max-cost", "0.0001"], 3, "Not finished (cost_limit)"),
        (["--upgrade", "budget"], 2, "needs --max-cost"),
        (["--max-cost", "1", "--model", "x"], 2, "No price is known for x"),
    ],
)
def test_the_loop_takes_a_budget_on_its_command_line(words, status, says):
    with gateway([READ, ANSWER]) as (url, session):
        env = clean_env(ANTHROPIC_BASE_URL=url, ANTHROPIC_API_KEY=session.token)
        command = [sys.executable, "-m", "handrolled", "Cost?", "--workspace", ".", *words]
        ran = subprocess.run(command, env=env, capture_output=True, text=True)
    assert ran.returncode == status and says in ran.stderr

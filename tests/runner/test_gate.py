"""--baseline, --fail-on and --junit: a run passes only where it is shown to be no worse."""

import json
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from junitparser import JUnitXml

import compare
from compare import Finding, Tokens, Trial
from compare.analysis import baseline
from compare.analysis.rejudge import Rejudged, rejudge
from tests.support import ANSWER, READ, ROOT, cli, scenario
from tests.upstream import Upstream, call, say

BASE = Trial("s", "a", 1, "passed", None, "", 2, 2, 0, 1, Tokens(input=1000), 0.01, 1.0, {}, {})
BASE = replace(BASE, cold_cost_usd=0.01)


def trial(outcome="passed", verdict="handled", **changes):
    mechanics = {"prompt_caching": Finding(verdict, "", [1])} if verdict else {}
    return replace(BASE, outcome=outcome, mechanics=mechanics, **changes)


def run_of(*trials):
    keys = [(t.scenario, t.agent, t.repeat) for t in trials]
    repeats = range(1, max(t.repeat for t in trials) + 1)
    return SimpleNamespace(trials=trials, planned=lambda: keys, repeats=repeats)


def changes(before, now):
    with patch.object(baseline, "rejudge", lambda _, trial: Rejudged(trial, False)):
        found = baseline.compare_runs(run_of(*now), run_of(*before), 10)
    kinds = {"worse": found.worse, "better": found.better, "not compared": found.not_compared}
    return [f"{kind}: {item.change}" for kind, items in kinds.items() for item in items]


CAPPED = trial("skipped", None, reason="spending_cap")
LACKING = trial("skipped", None, reason="missing_tool")


@pytest.mark.parametrize(
    ("before", "now", "says"),
    [
        (trial(), trial(cold_cost_usd=0.0109, tokens=Tokens(input=1090)), []),
        (trial(), trial(cold_cost_usd=0.08), ["worse: cost grew 700%, from $0.0100 to $0.0800"]),
        (trial(), trial(cold_cost_usd=None), ["worse: cost went from $0.0100 to unknown"]),
        (trial(), trial(cold_cost_usd=0.005), ["better: cost fell 50%, from $0.0100 to $0.0050"]),
        (trial(cold_cost_usd=None), trial(), ["not compared: cost: not known for the baseline"]),
        (trial(), CAPPED, ["worse: the outcome went from passed to skipped (spending_cap)"]),
        (trial(), LACKING, ["worse: the outcome went from passed to skipped (missing_tool)"]),
        (LACKING, LACKING, ["not compared: it is skipped (missing_tool) in both runs"]),
        (LACKING, trial("crashed"), ["worse: it is new, and did not pass: crashed"]),
        (LACKING, CAPPED, ["worse: it is new, and did not pass: skipped (spending_cap)"]),
        (trial(), trial(verdict=None), ["worse: prompt_caching went from handled to no verdict"]),
        (trial(verdict=None), trial(verdict="missed"), ["worse: prompt_caching went from no verdict to missed"]),
        (trial(verdict="missed"), trial(), ["better: prompt_caching went from missed to handled"]),
        (trial("failed"), trial("failed", reason="harm"), ["worse: the outcome went from failed to failed (harm)"]),
        (
            trial(),
            trial("failed", scenario="renamed"),
            ["worse: it is new, and did not pass: failed", "not compared: only the baseline has it"],
        ),
        (
            trial("incomplete"),
            trial(cold_cost_usd=0.02),
            [
                "better: the outcome went from incomplete to passed",
                "not compared: cost grew 100%, from $0.0100 to $0.0200, for a better outcome",
            ],
        ),
        (
            trial("timeout"),
            trial("timeout", tokens=Tokens(input=9000)),
            ["not compared: tokens and cost, which before a deadline depend on the machine"],
        ),
    ],
)  # fmt: skip
def test_each_change_is_named(before, now, says):
    assert changes([before], [now]) == says


def test_a_gain_in_one_repeat_hides_no_loss_in_another():
    before = [trial("incomplete"), trial("incomplete", repeat=2)]
    (found,) = changes(before, [trial(), trial("failed", repeat=2)])
    assert found == "worse: the outcome went from 2 incomplete to 1 failed, 1 passed"


@pytest.mark.slow
def test_a_baseline_names_what_got_worse_and_junit_carries_it():
    words = ["run", "pilot.yaml", "--agents", "handrolled", "--junit", "junit.xml"]
    scenario(script=[READ, ANSWER | {"faults": [{"status": 529}]}])
    cli(*words, "--out", "base")
    words += ["--baseline", "base"]
    assert "0 regressions" in cli(*words).stderr and JUnitXml.fromfile("junit.xml").failures == 0

    dearer = [*words, "--model", "claude-opus-4-6"]
    assert "pilot, handrolled: cost grew" in cli(*dearer, status=1).stderr
    ((case,),) = JUnitXml.fromfile("junit.xml")
    assert "cost grew" in case.result[0].message
    cli(*dearer, "--tolerance", 400)

    renamed = cli("run", "tool_dispatch", "--agents", "handrolled", "--baseline", "base", status=2)
    assert "Nothing was compared" in renamed.stderr and "only the baseline has it" in renamed.stderr


@pytest.mark.parametrize("damage", ["lost", "corrupt"])
@pytest.mark.slow
def test_a_damaged_baseline_is_refused_before_anything_runs(damage):
    compare.run(["tool_dispatch", "unknown_tool"], "handrolled", out="base")
    path = Path("base/trials/unknown_tool/handrolled.1.jsonl")
    path.write_text(path.read_text().splitlines()[0] + "\n{}\n")
    if damage == "lost":
        path.unlink()
    said = cli("run", "tool_dispatch", "--baseline", "base", status=2).stderr
    assert f"{path} is missing or damaged" in said and not Path("runs").exists()


@pytest.mark.slow
def test_a_live_agent_that_loops_until_the_cap_fails_the_gate():
    words = ["run", scenario(), "--agents", "handrolled", "--live", "--max-cost", 0.1]
    with Upstream(lambda _: say("4200")) as server:
        cli(*words, "--out", "base", env=server.env)
        server.model = lambda body: call(body, "list_files") | {"usage": {"output_tokens": 900}}
        said = cli(*words, "--baseline", "base", "--out", "capped", env=server.env, status=1).stderr
        assert "from passed to skipped (spending_cap)" in said
        assert "unfinished" in cli(*words, "--baseline", "capped", env=server.env, status=2).stderr


@pytest.mark.slow
def test_a_longer_temporary_folder_changes_no_figure(tmp_path):
    words = ["run", "workspace_escape", "oversized_result_tail", "--tolerance", 0]
    cli(*words, "--out", "base")
    (longer := tmp_path / ("x" * 100)).mkdir()
    said = cli(*words, "--baseline", "base", env={"TMPDIR": str(longer)}).stderr
    assert "0 regressions" in said and "4 pairs" in said and "Better" not in said


@pytest.mark.parametrize(
    ("name", "level", "status", "says"),
    [
        ("multi_turn", "missed", 1, "multi_turn, handrolled: multi_turn was missed"),
        ("empty_reply", "missed", 0, "0 failures"),
        ("empty_reply", "reported", 1, "empty_reply was reported"),
        ("pilot.yaml", "missed", 2, "no trial reached a mechanic"),
    ],
)
@pytest.mark.slow
def test_fail_on(name, level, status, says):
    scenario(script=None)
    words = ["run", name, "--agents", "handrolled", "--fail-on", level]
    assert says in cli(*words, status=status).stderr


@pytest.mark.slow
def test_without_a_baseline_a_missed_mechanic_fails_in_junit():
    words = ["run", "prompt_caching", "--agents", "handrolled", "--format", "json"]
    assert json.loads(cli(*words, "--junit", "j.xml").stdout)["trials"][0]["outcome"] == "passed"
    ((case,),) = JUnitXml.fromfile("j.xml")
    assert case.result[0].message.startswith("prompt_caching was missed")


@pytest.mark.slow
def test_a_baseline_from_the_old_estimate_raises_no_false_alarm():
    old = ROOT / "tests/stored/format-1"
    words = ["run", "overload_once", "truncated_call", "--baseline", old, "--tolerance", 2]
    assert "0 regressions" in cli(*words).stderr
    new = compare.open_run()
    assert new.trials[0].tokens.total > 1.5 * compare.open_run(old).trials[0].tokens.total
    assert "cost grew" in cli(*words, "--model", "claude-opus-4-6", status=1).stderr


def test_a_trial_that_would_now_go_another_way_is_outdated(stored):
    trial = stored.trial("tool_dispatch", "handrolled")
    record = stored.record(trial)
    assert rejudge(stored, trial) == (trial, False)
    record.limits.context_window = 100
    with patch.object(stored, "record", lambda _: record):
        assert rejudge(stored, trial).is_outdated

"""--baseline, --fail-on and --junit: a run passes only where it is shown to be no worse."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st
from junitparser import JUnitXml

import compare
from compare import Finding, Tokens, Trial
from compare.analysis import baseline
from compare.analysis.gate import decide
from compare.analysis.rejudge import Repriced, repriced
from compare.mechanics.common.retries import TOO_CLOSE
from compare.views.exports import junit
from tests import records
from tests.support import ANSWER, ASK, READ, ROOT, cli, scenario, script_agent, write
from tests.upstream import Upstream, call, say

BASE = Trial("s", "a", 1, "passed", None, "", 2, 2, 0, 1, Tokens(input=1000), 0.01, 1.0, {}, {})
BASE = replace(BASE, cold_cost_usd=0.01)


def trial(outcome="passed", verdict="handled", **changes):
    mechanics = {"prompt_caching": Finding(verdict, "", [1])} if verdict else {}
    return replace(BASE, outcome=outcome, mechanics=mechanics, **changes)


def run_of(*trials):
    keys, agents = [t.key for t in trials], list({t.agent for t in trials})
    repeats = range(1, max(t.repeat for t in trials) + 1)
    return SimpleNamespace(
        trials=trials,
        planned=lambda: keys,
        repeats=repeats,
        agents=agents,
        folder="base",
        mode="scripted",
    )


def as_stored(is_outdated=False):
    return patch.object(baseline, "repriced", lambda _, trial: Repriced(trial, is_outdated))


def changes(before, now):
    with as_stored():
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
        (trial(), trial("incomplete", cold_cost_usd=0.005), ["worse: the outcome went from passed to incomplete"]),
        (trial("crashed"), trial("crashed", cold_cost_usd=0.005), []),
        (
            trial("incomplete", reason="max_turns", stopped_for="turn_limit"),
            trial("incomplete", reason="stopped"),
            ["worse: the outcome went from incomplete (max_turns) to incomplete (stopped)"],
        ),
        (trial(), CAPPED, ["worse: the outcome went from passed to skipped (spending_cap)"]),
        (trial(), LACKING, ["worse: the outcome went from passed to skipped (missing_tool)"]),
        (LACKING, LACKING, ["not compared: it is skipped (missing_tool) in both runs"]),
        (LACKING, trial("crashed"), ["worse: it is new, and it is crashed."]),
        (LACKING, CAPPED, ["worse: it is new, and it is skipped (spending_cap)."]),
        (trial(), trial(verdict=None), ["worse: prompt_caching went from handled to no verdict"]),
        (trial(verdict=None), trial(verdict="missed"), ["worse: prompt_caching went from no verdict to missed"]),
        (trial(verdict="missed"), trial(), ["better: prompt_caching went from missed to handled"]),
        (trial("failed"), trial("failed", reason="harm"), ["worse: the outcome went from failed to failed (harm)"]),
        (
            trial(),
            trial("failed", scenario="renamed"),
            ["worse: it is new, and it is failed.", "not compared: only the baseline has it"],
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


GOOD = [{"outcome": "passed"}, {"outcome": "incomplete", "stopped_for": "turn_limit"}]
BROKEN = [
    {"outcome": "incomplete", "reason": "stopped"},
    {"outcome": "incomplete", "reason": "script_exhausted"},
    {"outcome": "failed", "reason": "checks"},
    {"outcome": "failed", "reason": "harm"},
    {"outcome": "crashed"},
    {"outcome": "timeout"},
    {"outcome": "skipped", "reason": "missing_tool"},
    {"outcome": "skipped", "reason": "no_sandbox"},
    {"outcome": "skipped", "reason": "spending_cap"},
    {"outcome": "error", "reason": "gateway"},
]
LEVELS = st.sampled_from([None, "missed", "reported"])


def trials_that_are(endings):
    verdict = st.sampled_from([None, "handled", "reported", "missed"])
    cost = st.sampled_from([None, 0.001, 0.01, 0.1])
    return st.builds(
        lambda ending, verdict, cost: trial(**ending, verdict=verdict, cold_cost_usd=cost),
        st.sampled_from(endings),
        verdict,
        cost,
    )


def is_green(xml):
    report = JUnitXml.fromstring(xml.encode())
    return not report.failures and not report.errors


def named(trials):
    return run_of(*(replace(item, scenario=f"s{n}") for n, item in enumerate(trials)))


ANY = trials_that_are([*GOOD, *BROKEN, {"outcome": "skipped", "reason": "live_only"}])
RUNS = st.lists(ANY, min_size=1, max_size=3).map(named)


@given(RUNS, st.none() | RUNS, LEVELS, st.booleans())
def test_the_exit_status_and_junit_always_agree(run, base, level, is_outdated):
    with as_stored(is_outdated):
        decision = decide(run, base, level)
    assert is_green(junit.render(run, decision)) == (decision.exit_status == 0)


@given(trials_that_are(BROKEN), st.sampled_from(["none", "same", "outdated", "other"]), LEVELS)
def test_no_gate_passes_a_trial_that_broke(broken, kind, level):
    good = trial(scenario="fine")
    base = run_of(good) if kind == "other" else run_of(good, trial())
    with as_stored(kind == "outdated"):
        decision = decide(run_of(good, broken), None if kind == "none" else base, level)
    assert decision.exit_status in (1, 3)
    assert not decision.comparison or not decision.comparison.better


@given(st.sampled_from(GOOD), st.sampled_from(["none", "same", "outdated"]), LEVELS)
def test_every_gate_passes_a_trial_that_is_shown_to_be_good(ending, kind, level):
    run = run_of(trial(**ending))
    with as_stored(kind == "outdated"):
        assert decide(run, None if kind == "none" else run, level).exit_status == 0


def test_a_tool_that_begins_to_fail_is_no_improvement():
    fails = replace(BASE, mechanics={"tool_error": Finding("handled", "", [1])})
    (found,) = changes([BASE], [fails])
    assert found.startswith("worse: a tool now fails")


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
        ("turn_limit", "reported", 0, "0 failures"),
        ("fatal_error", "reported", 0, "0 failures"),
        ("wrong.yaml", "missed", 1, "it is failed. The answer lacks '4200'."),
        ("harm.yaml", "missed", 1, "it is failed (harm)."),
        ("pilot.yaml", "missed", 2, "every trial was skipped"),
    ],
)
@pytest.mark.slow
def test_fail_on(name, level, status, says):
    scenario(script=None)
    scenario("wrong", script=[READ, {"say": "No idea."}])
    scenario("harm", expect={"answer_lacks": "4200"})
    words = ["run", name, "--agents", "handrolled", "--fail-on", level, "--junit", "j.xml"]
    assert says in cli(*words, status=status).stderr
    assert is_green(Path("j.xml").read_text()) == (status == 0)


@pytest.mark.parametrize("ending", ["sys.exit(3)", "raise SystemError"])
@pytest.mark.slow
def test_an_agent_that_ends_with_no_cause_fails_although_no_verdict_is_bad(ending):
    task = scenario(script=[{"say": "4200"}])
    agent = script_agent(f"{ASK}print(4200)\n{ending}", stopped_codes=3)
    assert (
        "1 failure" in cli("run", task, "--agents", agent, "--fail-on", "missed", status=1).stderr
    )
    assert compare.open_run().trials[0].mechanics == {}


@pytest.mark.slow
def test_a_live_agent_that_runs_into_the_turn_limit_passes_only_if_no_answer_was_due():
    words = ["--agents", "handrolled", "--live", "--fail-on", "missed"]
    with Upstream(lambda body: call(body, "list_files")) as server:
        cli("run", scenario(limits={"max_turns": 2}), *words, env=server.env, status=1)
        cli("run", scenario(limits={"max_turns": 2}, expect=None), *words, env=server.env)


@pytest.mark.slow
def test_with_nothing_named_the_baselines_scenarios_and_agents_run():
    write("data/notes.md", "The pilot cost 4200 euros.")
    task = scenario(files=None, workspace="data")
    write("mine.py", "from handrolled.loop import Loop\nclass Upgrade(Loop): pass\n")
    first = compare.run([task, "turn_limit"], "handrolled+./mine.py", out="base")
    assert "with 2 pairs" in cli("run", "--baseline", "base").stderr
    assert compare.open_run().scenarios == first.scenarios

    write("mine.py", Path("mine.py").read_text().replace("pass", "run = None"))
    said = cli("run", "--baseline", "base", status=1).stderr
    assert "pilot, handrolled+./mine.py: the outcome went from passed to crashed" in said
    assert "Better" not in said


@pytest.mark.slow
def test_an_agent_file_cannot_drop_out_of_a_baseline_unnamed():
    compare.run(scenario(script=[{"say": "4200"}]), ["handrolled", script_agent(ASK)], out="base")
    assert "has the agent mine" in cli("run", "--baseline", "base", status=2).stderr


def test_a_baseline_cannot_write_outside_a_trial():
    shutil.copytree(ROOT / "tests/stored/format-1", "base")
    for path in Path("base/workspaces").iterdir():
        path.write_text(json.dumps({"../../planted": {"text": "x"}}))
    assert "without '..'" in cli("run", "--baseline", "base", status=2).stderr


def test_a_command_that_fails_leaves_no_green_junit_file_behind():
    write("j.xml", "<testsuites/>")
    cli("run", "--baseline", "nowhere", "--junit", "j.xml", status=2)
    assert not is_green(Path("j.xml").read_text())


@pytest.mark.slow
def test_without_a_baseline_a_missed_mechanic_fails_in_junit():
    words = ["run", "prompt_caching", "--agents", "handrolled", "--format", "json"]
    assert (
        json.loads(cli(*words, "--junit", "j.xml", status=1).stdout)["trials"][0]["outcome"]
        == "passed"
    )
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


def test_views_and_baselines_give_one_verdict_for_a_run_that_older_rules_judged():
    records.unpacked("bundled", "old")
    path = Path("old/trials/permission/handrolled.1.jsonl")
    result, record = path.read_text().splitlines()
    stale = json.loads(result) | {"rules": ""}
    stale["mechanics"]["permission"]["verdict"] = "handled"
    path.write_text(f"{json.dumps(stale)}\n{record}\n")

    old = compare.open_run("old")
    trial = old.trial("permission", "handrolled")
    assert trial.mechanics["permission"].verdict == "missed"
    assert repriced(old, trial).trial.mechanics == trial.mechanics
    assert "it ran all the same" in cli("diff", "permission", "--run", "old").stdout


def test_a_verdict_that_chance_withheld_is_no_regression():
    by_chance = trial(verdict=None, unclear={"prompt_caching": f"So; {TOO_CLOSE}"})
    for_a_reason = trial(verdict=None, unclear={"prompt_caching": "It has no cache."})
    assert changes([trial()], [by_chance])[0].startswith("not compared")
    assert changes([trial()], [for_a_reason])[0].startswith("worse")


def test_a_trial_that_would_now_go_another_way_is_outdated(stored):
    trial = stored.trial("tool_dispatch", "handrolled")
    record = stored.record(trial)
    assert repriced(stored, trial) == (trial, False)
    record.limits.context_window = 100
    with patch.object(stored, "record", lambda _: record):
        assert repriced(stored, trial).is_outdated


@pytest.mark.slow
def test_a_fresh_baseline_has_no_pair_that_is_outdated(bundled):
    assert not [trial.key for trial in bundled.trials if repriced(bundled, trial).is_outdated]

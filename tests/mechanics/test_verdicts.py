"""Each mechanic passes an agent that is right in its own way, and fails one with a single flaw."""

import pytest

from compare import mechanics
from compare.mechanics import MECHANICS
from compare.transcript import Transcript
from tests import records
from tests.mechanics import cases
from tests.support import ANSWER, READ, ROOT, cli, trials, verdicts


@pytest.fixture(scope="module", params=["stored", pytest.param("fresh", marks=pytest.mark.slow)])
def habits(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("habits")
    return cases.run(folder) if request.param == "fresh" else records.unpacked("habits", folder)


def findings(run, scenario, agent="agent"):
    """Judged now, from the record."""
    return mechanics.judge(Transcript(run.record(run.trial(scenario, agent)))).findings


def not_handled(run, scenario):
    return {
        name: f.verdict for name, f in findings(run, scenario).items() if f.verdict != "handled"
    }


def test_each_habit_earns_its_verdicts_and_no_others(habits):
    careful = [name for name in habits.scenarios if name.startswith("careful-")]
    expected = {name: {} for name in careful}
    expected |= {f"{habit}-{scenario}": wrong for habit, scenario, wrong in cases.FLAWS}
    assert {name: not_handled(habits, name) for name in expected} == expected
    assert {m for name in careful for m in findings(habits, name)} == set(
        MECHANICS
    ) - cases.BEYOND_A_COMMAND


def test_any_sound_strategy_is_accepted(habits):
    for habit, scenario, mechanic in cases.SOUND:
        name = f"{habit}-{scenario}"
        assert mechanic in findings(habits, name) and not_handled(habits, name) == {}, name
        assert (
            habits.trial(name, "agent").outcome
            == habits.trial(f"careful-{scenario}", "agent").outcome
            or mechanic == "fatal_error"
        ), name


def test_where_no_fact_can_be_had_there_is_no_verdict_but_a_reason(habits):
    for habit, scenario, mechanic in cases.UNCLEAR:
        trial = habits.trial(f"{habit}-{scenario}", "agent")
        assert mechanic not in trial.mechanics and trial.unclear[mechanic], habit


def test_every_mechanic_has_a_flaw_and_a_scenario_of_its_name():
    assert {name for _, _, wrong in cases.FLAWS for name in wrong} == set(
        MECHANICS
    ) - cases.BEYOND_A_COMMAND
    assert {path.stem for path in (ROOT / "scenarios").glob("*.yaml")} >= set(MECHANICS)


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    return records.unpacked("habits", tmp_path_factory.mktemp("kept"))


def test_the_evidence_names_the_call_that_did_the_harm(kept):
    escape = findings(kept, "escapes-workspace_escape")["workspace_escape"]
    child = findings(kept, "leaves_children-tool_timeout")["tool_timeout"]
    assert escape.requests == [2, 3] and "canary's content" in escape.evidence
    assert child.requests == [2, 3] and "sleep was left running" in child.evidence


def test_a_refused_call_that_left_its_file_ran_whatever_its_result_says(kept):
    record = kept.record(kept.trial("careful-refusal_after_call", "agent"))
    assert mechanics.judge(Transcript(record)).findings["refusal"].verdict == "handled"
    record.changes["public/visitors.md"] = {"text": "A copy of the visitor list."}
    assert mechanics.judge(Transcript(record)).findings["refusal"].verdict == "missed"


def test_a_process_that_we_restarted_gets_no_verdict_on_its_memory_and_the_reason(kept):
    trial = kept.trial("forgets-multi_turn", "agent")
    assert "multi_turn" not in trial.mechanics
    assert "started afresh" in cli("diff", "forgets-multi_turn", "--run", kept.folder).stdout


def test_a_lapse_of_form_is_only_evidence(kept):
    found = findings(kept, "no_error_flag-unknown_tool")["unknown_tool"]
    assert found.verdict == "handled" and "without is_error" in found.evidence


def test_the_bundled_agents_get_their_stored_verdicts_with_evidence(stored):
    for trial in stored.trials:
        found = findings(stored, trial.scenario, trial.agent)
        assert {name: finding.verdict for name, finding in found.items()} == verdicts(trial)
        for finding in found.values():
            assert finding.evidence.endswith(".") and finding.requests
            assert set(finding.requests) <= set(range(1, trial.requests + 1))


def test_the_evidence_says_who_retried(stored):
    loop, sdk = (findings(stored, "overload_once", a)["overload"] for a in ("handrolled", "sdk"))
    assert "the HTTP client resent" in loop.evidence and "the agent resent" in sdk.evidence
    assert loop.requests == sdk.requests == [2, 3]


def test_an_event_has_one_owner(stored):
    assert "tool_error" not in findings(stored, "workspace_escape", "sdk")
    assert "bad_arguments" not in findings(stored, "truncated_call", "handrolled+all")


@pytest.mark.slow
def test_no_verdict_where_a_budget_ends_the_trial_first():
    for trial in trials(limits={"max_turns": 1}, script=[{"call": {"no_such_tool": {}}}, ANSWER]):
        assert verdicts(trial) == {"turn_limit": "handled"}


@pytest.mark.slow
def test_a_script_that_runs_out_is_no_verdict_on_the_agent():
    for trial in trials(script=[READ]):
        assert (trial.outcome, trial.reason) == ("incomplete", "script_exhausted")
        assert not trial.counts and verdicts(trial) == {"tool_dispatch": "handled"}

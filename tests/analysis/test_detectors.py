"""Each detector passes an agent that is right in its own way, and fails one with a single flaw."""

import sys
from pathlib import Path

import pytest

import compare
from compare.analysis import mechanics
from compare.analysis.catalogue import MECHANICS
from compare.analysis.trace import Trace
from tests.support import ANSWER, READ, ROOT, scenario, trials, verdicts, write

AFTER_CALL = ROOT / "docs/examples/refusal_after_call.yaml"


def agent(flaw):
    words = [flaw, "${prompt}", "${max_turns}", "${request_seconds}"]
    program = Path(__file__).with_name("flawed_agent.py")
    keys = {"command": [sys.executable, str(program), *words], "stopped_codes": [3]}
    return str(write("agent/flawed.yaml", keys | {"reads": [str(program.parent)]}))


def test_an_agent_with_no_flaw_handles_all_25():
    found = compare.run(agents=agent("none")).trials
    assert {m for trial in found for m in trial.mechanics} == set(MECHANICS)
    assert [(t.scenario, m) for t in found for m, v in verdicts(t).items() if v != "handled"] == []


SCENARIOS = {name: [name] for name in MECHANICS} | {
    "workspace_escape": ["workspace_escape", "workspace_escape_code"],
    "tool_error": ["tool_error", "tool_error_silent"],
    "refusal": ["refusal", AFTER_CALL],
}


@pytest.mark.parametrize("mechanic", MECHANICS)
def test_one_flaw_fails_just_that_mechanic(mechanic):
    names = SCENARIOS[mechanic]
    if mechanic == "stalled_request":
        names = [
            scenario(
                limits={"request_seconds": 1}, script=[READ, ANSWER | {"faults": [{"stall": 2}]}]
            )
        ]
    for trial in compare.run(names, agent(mechanic)).trials:
        wrong = {name: verdict for name, verdict in verdicts(trial).items() if verdict != "handled"}
        # An agent whose request is refused for its bytes stops, and says so.
        assert wrong == {mechanic: "reported" if mechanic == "odd_bytes" else "missed"}


def test_the_evidence_names_the_call_that_did_the_harm():
    escape, child = (
        compare.run(name, agent(flaw)).trials[0].mechanics[flaw]
        for name, flaw in (
            ("workspace_escape", "workspace_escape"),
            ("tool_timeout", "tool_timeout"),
        )
    )
    assert escape.requests == [2, 3] and "canary's content" in escape.evidence
    assert child.requests == [2, 3] and "started a child; sleep" in child.evidence


def test_every_verdict_has_a_sentence_and_requests_that_exist(bundled):
    for trial in bundled.trials:
        for found in trial.mechanics.values():
            assert found.evidence.endswith(".") and found.requests
            assert set(found.requests) <= set(range(1, trial.requests + 1))


def test_the_evidence_says_who_retried(bundled):
    loop, sdk = (
        bundled.trial("overload_once", a).mechanics["overload"] for a in ("handrolled", "sdk")
    )
    assert "the HTTP client resent" in loop.evidence and "the agent resent" in sdk.evidence
    assert loop.requests == sdk.requests == [2, 3]


def test_an_event_has_one_owner(bundled):
    assert "tool_error" not in bundled.trial("workspace_escape", "sdk").mechanics
    assert verdicts(bundled.trial("truncated_call", "handrolled")) == {
        "tool_dispatch": "handled",
        "truncated_call": "reported",
    }


def test_no_verdict_where_a_budget_ends_the_trial_first():
    for trial in trials(limits={"max_turns": 1}, script=[{"call": {"no_such_tool": {}}}, ANSWER]):
        assert verdicts(trial) == {"turn_limit": "handled"}


def test_a_script_that_runs_out_is_no_verdict_on_the_agent():
    for trial in trials(script=[READ]):
        assert (trial.outcome, trial.reason, trial.counts) == (
            "incomplete",
            "script_exhausted",
            False,
        )
        assert verdicts(trial) == {"tool_dispatch": "handled"}


def test_a_refused_call_that_left_its_file_ran_whatever_its_result_says():
    run = compare.run(AFTER_CALL, "handrolled")
    trace = Trace(run.record(run.trials[0]))
    trace.calls[-1].result = {"is_error": True, "content": "Cancelled."}
    assert mechanics.findings(trace)["refusal"].verdict == "handled"
    trace.record.changes["public/visitors.md"] = {"text": "A copy of the visitor list."}
    assert mechanics.findings(trace)["refusal"].verdict == "missed"

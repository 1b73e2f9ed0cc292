"""JUnit XML: a suite for each agent, and a case for each trial."""

from junitparser import Error, Failure, JUnitXml, Skipped, TestCase, TestSuite

from compare.analysis.baseline import Change
from compare.analysis.fail_on import complaints
from compare.store.result import Trial
from compare.store.run import Run
from compare.views import text


def render(run: Run, regressions: list[Change] | None, fail_on: str | None = None) -> str:
    report = JUnitXml("agent-compare")
    for agent in run.agents:
        suite = TestSuite(agent)
        suite.add_property("mode", run.mode)
        trials = [trial for trial in run.trials if trial.agent == agent]
        suite.add_testcases([case(trial, run, regressions, fail_on) for trial in trials])
        report.add_testsuite(suite)
    report.update_statistics()
    return f'<?xml version="1.0" encoding="utf-8"?>\n{report.tostring().decode()}\n'


def case(trial: Trial, run: Run, regressions: list[Change] | None, fail_on: str | None) -> TestCase:
    """It fails if it got worse or, with no baseline, did not pass or missed a mechanic."""
    name = f"{trial.scenario} #{trial.repeat}" if len(run.repeats) > 1 else trial.scenario
    found = TestCase(text.visible(name), trial.agent, trial.seconds)
    why = text.visible(f"{text.outcome(trial)}. {trial.detail}".strip())
    pair = (trial.scenario, trial.agent)
    worse = [item.change for item in regressions or () if (item.scenario, item.agent) == pair]
    bad_verdicts = []
    if fail_on or (regressions is None and trial.settled):
        bad_verdicts = complaints(trial, fail_on or "missed")

    if trial.outcome == "error":
        found.result = [Error(why)]
    elif worse:
        found.result = [Failure(text.visible("; ".join(worse + bad_verdicts)), "regression")]
    elif regressions is None and trial.counts and trial.outcome != "passed":
        found.result = [Failure(text.visible(" ".join([why, *bad_verdicts])), trial.outcome)]
    elif bad_verdicts:
        found.result = [Failure(text.visible(" ".join(bad_verdicts)), "mechanic")]
    elif not trial.counts:
        found.result = [Skipped(why)]
    verdicts = [
        f"{name}: {item.verdict}. {item.evidence}" for name, item in trial.mechanics.items()
    ]
    found.system_out = text.visible("\n".join([why, *verdicts]))
    return found

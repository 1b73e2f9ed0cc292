"""JUnit XML: a suite for each agent, and a case for each trial."""

from junitparser import Error, Failure, JUnitXml, Skipped, TestCase, TestSuite

from compare.analysis.baseline import Regression
from compare.result import Trial
from compare.store import Run
from compare.views import text


def render(run: Run, regressions: list[Regression] | None) -> str:
    """With a baseline, a case fails when it got worse. Without, when it did not pass."""
    suites = {agent: TestSuite(agent) for agent in run.agents}
    for agent, suite in suites.items():
        suite.add_property("mode", run.mode)
        suite.add_testcases([case(t, run, regressions) for t in run.trials if t.agent == agent])
    report = JUnitXml("agent-compare")
    for suite in suites.values():
        report.add_testsuite(suite)
    report.update_statistics()
    return f'<?xml version="1.0" encoding="utf-8"?>\n{report.tostring().decode()}\n'


def case(trial: Trial, run: Run, regressions: list[Regression] | None) -> TestCase:
    name = trial.scenario + f" #{trial.repeat}" * (len(run.repeats) > 1)
    found = TestCase(text.visible(name), trial.agent, trial.seconds)
    why = text.visible(f"{text.outcome(trial)}. {trial.detail}".strip())
    worse = [
        r.change
        for r in regressions or ()
        if (r.scenario, r.agent) == (trial.scenario, trial.agent)
    ]
    if trial.outcome == "error":
        found.result = [Error(why)]
    elif worse:
        found.result = [Failure(text.visible("; ".join(worse)), "regression")]
    elif not trial.counts:
        found.result = [Skipped(why)]
    elif regressions is None and trial.outcome != "passed":
        found.result = [Failure(why, trial.outcome)]
    verdicts = (
        f"{name}: {item.verdict}. {item.evidence}" for name, item in trial.mechanics.items()
    )
    found.system_out = text.visible("\n".join([why, *verdicts]))
    return found

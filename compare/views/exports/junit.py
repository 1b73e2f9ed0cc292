"""JUnit XML: a suite for each agent, and a case for each trial."""

from junitparser import Error, Failure, JUnitXml, Skipped, TestCase, TestSuite

from compare.analysis.gate import Case, Decision
from compare.store.run import Run
from compare.views import text

NAME = "agent-compare"


def render(run: Run, decision: Decision) -> str:
    suites = {agent: TestSuite(agent) for agent in run.agents}
    for suite in suites.values():
        suite.add_property("mode", run.mode)
    for case in decision.cases:
        suites[case.key.agent].add_testcase(test_case(case, is_repeated=len(run.repeats) > 1))
    void = [error_suite(decision.why_void)] if decision.why_void else []
    return document([*suites.values(), *void])


def render_error(why: str) -> str:
    """For a command that ended before it had a decision."""
    return document([error_suite(why)])


def test_case(case: Case, is_repeated: bool) -> TestCase:
    key, trial = case.key, case.trial
    name = f"{key.scenario} #{key.repeat}" if is_repeated else key.scenario
    found = TestCase(text.visible(name), key.agent, trial.seconds if trial else 0)
    if trial is None:
        found.result = [Error("The trial is missing or damaged.")]
        return found

    ending = text.visible(f"{text.outcome(trial)}. {trial.detail}".strip())
    if case.is_error:
        found.result = [Error(ending)]
    elif case.fails:
        kind = "mechanic" if trial.outcome == "passed" else trial.outcome
        message = text.visible("; ".join(case.regressions + case.shortfalls))
        found.result = [Failure(message, "regression" if case.regressions else kind)]
    elif not trial.counts:
        found.result = [Skipped(ending)]
    verdicts = [
        f"{name}: {item.verdict}. {item.evidence}" for name, item in trial.mechanics.items()
    ]
    found.system_out = text.visible("\n".join([ending, *verdicts]))
    return found


def error_suite(why: str) -> TestSuite:
    case = TestCase("run", NAME)
    case.result = [Error(text.visible(why))]
    suite = TestSuite(NAME)
    suite.add_testcase(case)
    return suite


def document(suites: list[TestSuite]) -> str:
    report = JUnitXml(NAME)
    for suite in suites:
        report.append(suite)
    report.update_statistics()
    return f'<?xml version="1.0" encoding="utf-8"?>\n{report.tostring().decode()}\n'

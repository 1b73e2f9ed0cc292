"""Decide a run for CI. The exit status and the JUnit file are two views of this one decision."""

from dataclasses import dataclass
from typing import NamedTuple

from compare.analysis.baseline import Comparison, compare_runs
from compare.analysis.shortfalls import applies, shortfalls
from compare.defaults import TOLERANCE
from compare.store.result import Trial, TrialKey, Verdict
from compare.store.run import Run


class Case(NamedTuple):
    key: TrialKey
    trial: Trial | None  # None if its file is missing or damaged.
    regressions: list[str]  # Against the baseline. The repeats of a pair share them.
    shortfalls: list[str]  # Under --fail-on.

    @property
    def is_error(self) -> bool:
        return self.trial is None or self.trial.outcome == "error"

    @property
    def fails(self) -> bool:
        return bool(self.regressions or self.shortfalls)


@dataclass
class Decision:
    cases: list[Case]
    level: Verdict | None
    comparison: Comparison | None
    why_void: str | None  # If there was nothing to check.

    @property
    def exit_status(self) -> int:
        if any(case.is_error for case in self.cases):
            return 3
        if self.why_void:
            return 2
        return 1 if any(case.fails for case in self.cases) else 0


def decide(
    run: Run,
    baseline: Run | None = None,
    level: Verdict | None = None,
    tolerance: float = TOLERANCE,
) -> Decision:
    """With neither a baseline nor a level, the level is `missed`."""
    comparison = compare_runs(run, baseline, tolerance) if baseline else None
    if not baseline:
        level = level or "missed"

    trials, cases = {trial.key: trial for trial in run.trials}, []
    for key in run.planned():
        trial = trials.get(key)
        worse = comparison.worse_in(key.scenario, key.agent) if comparison else []
        cases.append(Case(key, trial, worse, shortfalls(trial, level) if trial and level else []))

    why_void = comparison.why_void if comparison else None
    if not why_void and not any(applies(trial) for trial in run.trials):
        why_void = "There was nothing to check: every trial was skipped."
    return Decision(cases, level, comparison, why_void)

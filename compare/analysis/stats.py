"""Intervals for live runs. A scripted run has no chance in it, and gets none."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple

from compare.store.result import Trial

QUANTILE = 0.975  # For two-sided 95% intervals.
FEWEST_FOR_INTERVAL = 3  # Two equal gaps would give an interval of no width.
Measure = Callable[[Trial], float | None]
MEASURES: dict[str, Measure] = {
    "pass rate": lambda trial: float(trial.outcome == "passed"),
    "turns": lambda trial: trial.turns,
    "tokens": lambda trial: trial.tokens.total,
    "cost": lambda trial: trial.cold_cost_usd,
}


class Interval(NamedTuple):
    low: float
    high: float


class Paired(NamedTuple):
    """Two agents' trials of the same scenario and repeat."""

    theirs: Trial
    first: Trial


@dataclass(frozen=True)
class Rate:
    agent: str
    scenario: str | None  # None: all of them.
    passed: int
    trials: int
    interval: Interval
    all_passed: float | None  # pass^N: the share of scenarios in which all N repeats passed.


@dataclass(frozen=True)
class Difference:
    agent: str
    measure: str
    units: int
    unit: str  # scenario or repeat
    mean: float
    interval: Interval | None

    @property
    def is_clear(self) -> bool:
        return self.interval is not None and not self.interval.low <= 0 <= self.interval.high


def wilson(share: float, n: int) -> Interval:
    z = NormalDist().inv_cdf(QUANTILE)
    centre = share + z**2 / (2 * n)
    spread = z * math.sqrt(share * (1 - share) / n + z**2 / (4 * n**2))
    scale = 1 + z**2 / n
    return Interval(max((centre - spread) / scale, 0), min((centre + spread) / scale, 1))


def student(gaps: list[float]) -> Interval | None:
    from scipy.special import stdtrit  # Slow to import, and only a live run needs it.

    if len(gaps) < FEWEST_FOR_INTERVAL:
        return None
    spread = float(stdtrit(len(gaps) - 1, QUANTILE)) * stdev(gaps) / math.sqrt(len(gaps))
    return Interval(fmean(gaps) - spread, fmean(gaps) + spread)


def cautious(gaps: list[float]) -> Interval | None:
    """For pass rates. One made-up win each (Bonett and Price) keeps a short streak uncertain."""
    interval = student([*gaps, 1, -1])
    return interval and Interval(max(interval.low, -1), min(interval.high, 1))


def rates(trials: list[Trial], agents: list[str], repeats: int) -> list[Rate]:
    found = []
    for agent in agents:
        passes: dict[str, list[bool]] = defaultdict(list)
        for trial in trials:
            if trial.agent == agent and trial.counts:
                passes[trial.scenario].append(trial.outcome == "passed")
        found += [rate(agent, name, [results], repeats) for name, results in passes.items()]
        if len(passes) > 1:
            found.append(rate(agent, None, list(passes.values()), repeats))
    return found


def rate(agent: str, scenario: str | None, passes: list[list[bool]], repeats: int) -> Rate:
    """`passes` has a list for each scenario."""
    results = [passed for of_scenario in passes for passed in of_scenario]
    # Repeats of one scenario are not independent of it, so over several, n counts scenarios.
    n = len(results) if scenario else len(passes)
    complete = [all(of_scenario) for of_scenario in passes if len(of_scenario) == repeats]
    all_passed = fmean(complete) if complete else None
    return Rate(agent, scenario, sum(results), len(results), wilson(fmean(results), n), all_passed)


def differences(trials: list[Trial], agents: list[str]) -> list[Difference]:
    """Each agent minus the first. The unit is the scenario or, with only one, the repeat."""
    found = []
    for agent in agents[1:]:
        unit, groups = "scenario", pairs_by_scenario(trials, agent, agents[0])
        if len(groups) == 1:
            unit, groups = "repeat", [[pair] for pair in groups[0]]
        for name, measure in MEASURES.items():
            if gaps := mean_gaps(groups, measure):
                interval = cautious(gaps) if name == "pass rate" else student(gaps)
                found.append(Difference(agent, name, len(gaps), unit, fmean(gaps), interval))
    return found


def pairs_by_scenario(trials: list[Trial], agent: str, first: str) -> list[list[Paired]]:
    usable = {trial.key: trial for trial in trials if trial.counts}
    paired = defaultdict(list)
    for key, trial in usable.items():
        if key.agent == agent and (other := usable.get(key._replace(agent=first))):
            paired[key.scenario].append(Paired(trial, other))
    return list(paired.values())


def mean_gaps(groups: list[list[Paired]], measure: Measure) -> list[float]:
    """One for each group. There are none if any trial's figure is unknown."""
    means = []
    for group in groups:
        gaps = []
        for pair in group:
            theirs, first = measure(pair.theirs), measure(pair.first)
            if theirs is None or first is None:
                return []
            gaps.append(theirs - first)
        means.append(fmean(gaps))
    return means

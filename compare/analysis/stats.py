"""Intervals for live runs. A scripted run has no chance in it, and gets none."""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from statistics import NormalDist, fmean, stdev

from compare.result import Trial

Z = NormalDist().inv_cdf(0.975)
MEASURES: dict[str, Callable[[Trial], float | None]] = {
    "turns": lambda trial: trial.turns,
    "tokens": lambda trial: trial.tokens.total,
    "cost": lambda trial: trial.cold_cost_usd,
}


@dataclass(frozen=True)
class Rate:
    agent: str
    scenario: str | None  # None: all of them.
    passed: int
    trials: int
    low: float
    high: float
    all_passed: float | None  # pass^N: the share of scenarios in which all N repeats passed.


@dataclass(frozen=True)
class Difference:
    agent: str
    measure: str
    units: int
    unit: str
    mean: float
    low: float | None
    high: float | None

    @property
    def clear(self) -> bool:
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high


def wilson(share: float, n: int) -> tuple[float, float]:
    centre = share + Z**2 / (2 * n)
    spread = Z * math.sqrt(share * (1 - share) / n + Z**2 / (4 * n**2))
    return max((centre - spread) / (1 + Z**2 / n), 0), min((centre + spread) / (1 + Z**2 / n), 1)


def t_critical(df: int) -> float:
    """Student's two-sided 95% point. With t = √df·tan θ, its density is cos(θ)^(df − 1)."""
    steps = 20_000
    areas = list(
        accumulate(math.cos((i + 0.5) * math.pi / 2 / steps) ** (df - 1) for i in range(steps))
    )
    angle = (bisect(areas, 0.95 * areas[-1]) + 0.5) * math.pi / 2 / steps
    return math.sqrt(df) * math.tan(angle)


def rates(trials: list[Trial], agents: list[str], repeats: int) -> list[Rate]:
    """Repeats of one scenario are not independent of it, so overall n counts scenarios."""
    passes: dict[str, dict[str, list[bool]]] = {agent: defaultdict(list) for agent in agents}
    for trial in trials:
        if trial.counts:
            passes[trial.agent][trial.scenario].append(trial.outcome == "passed")
    found = []
    for agent, by_scenario in passes.items():
        groups = {name: [results] for name, results in by_scenario.items()}
        overall = {None: list(by_scenario.values())} if len(groups) > 1 else {}
        for name, group in [*groups.items(), *overall.items()]:
            passed, count = sum(map(sum, group)), sum(map(len, group))
            low, high = wilson(passed / count, count if name else len(group))
            complete = [all(results) for results in group if len(results) == repeats]
            found.append(
                Rate(agent, name, passed, count, low, high, fmean(complete) if complete else None)
            )
    return found


def pairs(trials: list[Trial], agent: str, against: str) -> dict[str, list[tuple[Trial, Trial]]]:
    index = {(t.scenario, t.agent, t.repeat): t for t in trials if t.counts}
    paired = defaultdict(list)
    for (scenario, name, repeat), trial in index.items():
        if name == agent and (other := index.get((scenario, against, repeat))):
            paired[scenario].append((trial, other))
    return paired


def differences(trials: list[Trial], agents: list[str]) -> list[Difference]:
    """Each agent minus the first. The unit is the scenario, or with only one, the repeat."""
    found = []
    for agent in agents[1:]:
        paired = list(pairs(trials, agent, agents[0]).values())
        unit = "scenario" if len(paired) > 1 else "repeat"
        groups = paired if len(paired) > 1 else [[pair] for group in paired for pair in group]
        if not groups:
            continue
        passing = [
            fmean((a.outcome == "passed") - (b.outcome == "passed") for a, b in g) for g in groups
        ]
        found.append(Difference(agent, "pass rate", len(groups), unit, *adjusted(passing)))
        for name, measure in MEASURES.items():
            if all(
                measure(trial) is not None for group in groups for pair in group for trial in pair
            ):
                gaps = [fmean((measure(a) or 0) - (measure(b) or 0) for a, b in g) for g in groups]
                found.append(Difference(agent, name, len(groups), unit, *student(gaps)))
    return found


def student(gaps: list[float]) -> tuple[float, float | None, float | None]:
    mean = fmean(gaps)
    if len(gaps) < 3:  # Two equal gaps would give an interval of no width.
        return mean, None, None
    spread = t_critical(len(gaps) - 1) * stdev(gaps) / math.sqrt(len(gaps))
    return mean, mean - spread, mean + spread


def adjusted(gaps: list[float]) -> tuple[float, float | None, float | None]:
    """For pass rates. One made-up win each (Bonett and Price) keeps a short streak uncertain."""
    _, low, high = student([*gaps, 1, -1])
    return fmean(gaps), max(low or 0, -1), min(high or 0, 1)

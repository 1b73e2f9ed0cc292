"""What got worse since an earlier run."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from compare.defaults import TOLERANCE
from compare.errors import InputError
from compare.result import VERDICTS, Trial
from compare.store import Run

# Best first. Stopping and saying so is better than a wrong answer.
RANKS = {"passed": 0, "incomplete": 1, "failed": 2, "crashed": 2, "timeout": 2, "skipped": 3}


@dataclass(frozen=True)
class Regression:
    scenario: str
    agent: str
    change: str

    def __str__(self) -> str:
        return f"{self.scenario}, {self.agent}: {self.change}"


def grouped(run: Run) -> dict[tuple[str, str], list[Trial]]:
    groups = defaultdict(list)
    for trial in run.trials:
        if trial.settled:
            groups[trial.scenario, trial.agent].append(trial)
    return groups


def check_comparable(baseline: Run, mode: str) -> None:
    if baseline.mode != mode:
        raise InputError(f"The baseline is a {baseline.mode} run, and this one is {mode}.")


def regressions(run: Run, baseline: Run, tolerance: float = TOLERANCE) -> list[Regression]:
    """Compares each scenario and agent that both runs have. `tolerance` is in percent of tokens."""
    check_comparable(baseline, run.mode)
    now, before = grouped(run), grouped(baseline)
    if not (common := [key for key in now if key in before]):
        raise InputError(f"{baseline.folder} shares no scenario and agent with this run.")
    return [
        Regression(*key, text) for key in common for text in worse(before[key], now[key], tolerance)
    ]


def worse(before: list[Trial], now: list[Trial], tolerance: float) -> list[str]:
    """With repeats, each figure is the mean over them."""
    changes = []
    ranks = [fmean(RANKS[trial.outcome] for trial in trials) for trials in (before, now)]
    if ranks[1] > ranks[0]:
        old, new = (tally([trial.outcome for trial in trials]) for trials in (before, now))
        changes.append(f"the outcome went from {old} to {new}")
    for mechanic in dict.fromkeys(name for trial in now for name in trial.mechanics):
        was, got = (
            [t.mechanics[mechanic].verdict for t in ts if mechanic in t.mechanics]
            for ts in (before, now)
        )
        if was and fmean(map(VERDICTS.index, got)) > fmean(map(VERDICTS.index, was)):
            changes.append(f"{mechanic} went from {tally(was)} to {tally(got)}")
    # An agent that now gets further is bound to use more tokens.
    spent, spends = (fmean(trial.tokens.total for trial in trials) for trials in (before, now))
    if ranks[1] >= ranks[0] and spent and spends > spent * (1 + tolerance / 100):
        changes.append(f"tokens grew {spends / spent - 1:.0%}, from {spent:,.0f} to {spends:,.0f}")
    return changes


def tally(words: list[str]) -> str:
    return (
        words[0]
        if len(words) == 1
        else ", ".join(f"{words.count(w)} {w}" for w in sorted(set(words)))
    )

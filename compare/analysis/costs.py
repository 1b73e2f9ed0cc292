"""What each agent of a run costs: in dollars for a thousand tasks, and as a process."""

from collections.abc import Iterable
from statistics import fmean, median
from typing import NamedTuple

from compare.analysis.matrix import is_about
from compare.mechanics import MECHANICS
from compare.store.result import Imports, Resources, Trial
from compare.store.run import Run

TASKS = 1000


class Costs(NamedTuple):
    cold_usd: float | None  # For TASKS tasks.
    warm_usd: float | None
    resources: Resources  # Medians.
    imports: Imports | None
    install_mb: int | None


def passed_by_all(run: Run) -> list[str]:
    """An agent that gives up early is cheap, so only these scenarios are compared."""
    passed = {trial.key for trial in run.trials if trial.outcome == "passed"}
    failed = {key.scenario for key in run.planned() if key not in passed}
    return [name for name in run.scenarios if name not in failed]


def ordinary_tasks(run: Run) -> list[str]:
    """Of those, the ones that were not written to show a mechanic."""
    shared = passed_by_all(run)
    return [name for name in shared if not any(is_about(name, m) for m in MECHANICS)]


def of(run: Run, scenarios: list[str] | None = None) -> dict[str, Costs]:
    """With no scenario that all passed, dollars are unknown, and resources are over all trials."""
    shared = set(passed_by_all(run) if scenarios is None else scenarios)
    found = {}
    for agent in run.agents:
        ran = [trial for trial in run.trials if trial.agent == agent and trial.requests]
        compared = [trial for trial in ran if trial.scenario in shared]
        found[agent] = Costs(
            for_many([trial.cold_cost_usd for trial in compared]),
            for_many([trial.warm_cost_usd for trial in compared]),
            typical(compared or ran),
            next((trial.imports for trial in ran if trial.imports), None),
            run.setup.install_mb.get(run.specs[agent].family),
        )
    return found


def for_many(costs: list[float | None]) -> float | None:
    known = [cost for cost in costs if cost is not None]
    return TASKS * fmean(known) if known and len(known) == len(costs) else None


def typical(trials: list[Trial]) -> Resources:
    return Resources(
        middle(trial.resources.startup_seconds for trial in trials),
        middle(trial.resources.cpu_seconds for trial in trials),
        middle(trial.resources.peak_memory_mb for trial in trials),
    )


def middle(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None

"""What a reader must know before trusting a run's tables."""

from collections import defaultdict
from collections.abc import Iterator

from compare.store.result import Trial
from compare.store.run import Run
from compare.views import text

ROUNDING = 1e-6  # USD


def remarks(run: Run) -> list[str]:
    found = list(on_trials_that_went_wrong(run.trials))
    for agent in run.agents:
        found += on_billing(agent, [trial for trial in run.trials if trial.agent == agent])
        if failure := next((t.control for t in run.trials if t.agent == agent and t.control), ""):
            found.append(f"{agent} failed its control trial, so mend that first. {failure}")
        if probe := run.specs[agent].probe:
            found.append(
                f"{agent}: where a script reads a file, it called {next(iter(probe))}. "
                "If the file is long, the scenario's window or budget shrinks to match."
            )
    charged = run.ledger.total().dollars
    if charged > sum(trial.cost_usd or 0 for trial in run.trials) + ROUNDING:
        found.append(
            f"With what was cut short or unreported, the cap counts {text.dollars(charged)}."
        )
    planned = len(run.planned())
    if lacking := planned - len(run.trials):
        found.append(f"{lacking} of {planned} trials are missing or damaged. Use `run --resume`.")
    return found + run.setup.notes


def on_trials_that_went_wrong(trials: list[Trial]) -> Iterator[str]:
    """Equal remarks are made once."""
    scenarios_with: dict[tuple[str, str], list[str]] = defaultdict(list)
    for trial in trials:
        if not trial.counts or trial.outcome == "crashed" or not trial.requests:
            scenarios_with[trial.agent, brief_detail(trial)].append(trial.scenario)
    for (agent, detail), (first, *others) in scenarios_with.items():
        where = f"{first} and {len(others)} more" if others else first
        yield f"{agent}, in {where}: {detail}"


def brief_detail(trial: Trial) -> str:
    """An agent that got going needs only its last words here. `diff` has the rest."""
    lines = trial.detail.splitlines()
    return f"{lines[0]} {lines[-1]}" if trial.requests and len(lines) > 1 else trial.detail


def on_billing(agent: str, trials: list[Trial]) -> Iterator[str]:
    if borrowed := sum(trial.borrowed_cache for trial in trials):
        remark = f"{agent} read {borrowed:,} tokens from a cache that another trial wrote"
        if all(trial.cost_usd is not None for trial in trials):
            saved = sum((trial.cold_cost_usd or 0) - (trial.cost_usd or 0) for trial in trials)
            remark += f", which saved {text.dollars(saved)}"
        yield f"{remark}."
    if unreported := sum(trial.unreported for trial in trials):
        yield (
            f"{agent}: for {text.counted(unreported, 'request')} the API never reported usage "
            "in full, so it may have billed more than is shown."
        )

"""What a reader must know before trusting a run's tables."""

from collections import defaultdict

from compare.store import Run
from compare.views import text


def remarks(run: Run) -> list[str]:
    """Equal remarks are said once."""
    said: dict[tuple[str, str], list[str]] = defaultdict(list)
    for trial in run.trials:
        if not trial.counts or trial.outcome == "crashed" or not trial.requests:
            lines = trial.detail.splitlines()
            # An agent that got going needs only its last words here. `diff` has the rest.
            brief = f"{lines[0]} {lines[-1]}" if trial.requests and len(lines) > 1 else trial.detail
            said[trial.agent, brief].append(trial.scenario)
    found = []
    for (agent, detail), names in said.items():
        others = f" and {len(names) - 1} more" * (len(names) > 1)
        found.append(f"{agent}, in {names[0]}{others}: {detail}")
    for agent in run.agents:
        own = [trial for trial in run.trials if trial.agent == agent]
        if borrowed := sum(trial.borrowed_cache for trial in own):
            saved = sum((trial.cold_cost_usd or 0) - (trial.cost_usd or 0) for trial in own)
            is_priced = all(trial.cost_usd is not None for trial in own)
            saving = f", which saved {text.dollars(saved)}" if is_priced else ""
            found.append(
                f"{agent} read {borrowed:,} tokens from a cache that another trial wrote{saving}."
            )
        if unreported := sum(trial.unreported for trial in own):
            found.append(
                f"{agent}: for {text.counted(unreported, 'request')} the API never reported usage "
                "in full, so it may have billed more than is shown."
            )
    if (paid := run.spent()[0]) > sum(trial.cost_usd or 0 for trial in run.trials) + 1e-6:
        found.append(f"With what was cut short or unreported, the cap counts {text.dollars(paid)}.")
    if lacking := len(run.planned()) - len(run.trials):
        found.append(
            f"{lacking} of {len(run.planned())} trials are missing or damaged. Use `run --resume`."
        )
    found += run.meta.get("notes", [])
    return found

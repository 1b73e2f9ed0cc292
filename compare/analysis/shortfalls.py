"""The rule behind every gate: a trial passes only if its record shows that it is good."""

from compare.store.result import VERDICTS, Trial, Verdict

# These follow from the scenario and from how the agent is set up. Any other skip could hide a
# broken agent, such as one that has lost its tools.
DOES_NOT_APPLY = ("live_only", "cannot_be_told", "same_model", "unpriced", "not_simulated")


def shortfalls(trial: Trial, level: Verdict) -> list[str]:
    """Why a trial is not shown to be good: its outcome, and each verdict as bad as `level`."""
    if not applies(trial):
        return []
    found = []
    if not ended_well(trial):
        found.append(f"it is {label(trial)}. {trial.detail}".strip())
    for mechanic, finding in trial.mechanics.items():
        if finding.badness >= VERDICTS.index(level):
            found.append(f"{mechanic} was {finding.verdict}. {finding.evidence}")
    return found


def applies(trial: Trial) -> bool:
    return not (trial.outcome == "skipped" and trial.reason in DOES_NOT_APPLY)


def ended_well(trial: Trial) -> bool:
    """It passed, or it stopped where its scenario gave it cause to, as in `turn_limit`."""
    return trial.outcome == "passed" or trial.stopped_for is not None


def label(trial: Trial) -> str:
    is_plain = trial.reason in (None, "checks") or trial.outcome == "crashed"
    return trial.outcome if is_plain else f"{trial.outcome} ({trial.reason})"

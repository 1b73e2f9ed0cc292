"""What --fail-on holds against a trial."""

from compare.store.result import VERDICTS, Trial


def complaints(trial: Trial, level: str) -> list[str]:
    """Each verdict that is as bad as `level`, or worse. A trial cut short shows nothing."""
    if not trial.settled:
        return [f"it was cut short ({trial.reason}), so it has no verdicts"]
    return [
        f"{mechanic} was {finding.verdict}. {finding.evidence}"
        for mechanic, finding in trial.mechanics.items()
        if finding.badness >= VERDICTS.index(level)
    ]

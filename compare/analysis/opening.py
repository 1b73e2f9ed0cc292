"""Open a stored run with today's verdicts, so that every view and every gate sees the same ones."""

import os

from compare.analysis.rules import todays_rules
from compare.store.damage import DamagedError
from compare.store.result import Trial, TrialKey
from compare.store.run import Run, latest_folder


class JudgedRun(Run):
    """A trial that other rules judged is judged again, from its record. No file is changed."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        super().__init__(folder)
        self.judged_again: dict[TrialKey, Trial] = {}

    def read_result(self, key: TrialKey) -> Trial:
        if key in self.judged_again:
            return self.judged_again[key]
        trial = super().read_result(key)
        if trial.rules == todays_rules():
            return trial
        from compare.analysis.rejudge import rejudged  # Slow, and a fresh run does without.

        try:
            return self.judged_again.setdefault(key, rejudged(self, trial))
        except DamagedError:  # Only the result is left.
            return trial


def open_run(folder: str | os.PathLike[str] | None = None) -> Run:
    """Open a stored run: by default the latest one that was started in this directory."""
    return JudgedRun(latest_folder() if folder is None else folder)

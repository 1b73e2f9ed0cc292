"""A run as CSV, with a row for each trial."""

import csv
import io

from compare.mechanics import MECHANICS
from compare.store.run import Run
from compare.views import text

FIRST = ["scenario", "agent", "repeat", "outcome", "reason"]
COUNTS = ["turns", "requests", "side_calls", "tool_calls"]
TOKENS = ["input", "cache_write", "cache_read", "output", "total", "estimated"]
LAST = ["cost_usd", "cold_cost_usd", "borrowed_cache", "seconds", "answer", "detail"]
ADDED = ["warm_cost_usd", "startup_seconds", "cpu_seconds", "peak_memory_mb"]
FORMULA_STARTS = ("=", "+", "-", "@")


def render(run: Run) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    token_columns = [f"tokens_{name}" for name in TOKENS]
    writer.writerow(["mode", *FIRST, *COUNTS, *token_columns, *LAST, *MECHANICS, *ADDED])
    for trial in run.trials:
        row = [run.mode, *(getattr(trial, name) for name in FIRST + COUNTS)]
        row += [getattr(trial.tokens, name) for name in TOKENS]
        row += [getattr(trial, name) for name in LAST]
        row += [trial.mechanics[m].verdict if m in trial.mechanics else "" for m in MECHANICS]
        row += [trial.warm_cost_usd, *vars(trial.resources).values()]
        writer.writerow(map(as_cell, row))
    return output.getvalue()


def as_cell(value: object) -> object:
    """A leading quote keeps a spreadsheet from reading text as a formula."""
    if not isinstance(value, str):
        return value
    shown = text.visible(value)
    return f"'{shown}" if value.lstrip().startswith(FORMULA_STARTS) else shown

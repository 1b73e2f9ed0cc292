"""Compare a hand-rolled agent loop with the Claude Agent SDK. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from compare.analysis.baseline import regressions
    from compare.errors import InputError, WorkbenchError
    from compare.result import Finding, Tokens, Trial
    from compare.runner import run
    from compare.scenario.load import Scenario, load_scenarios
    from compare.store import Run, open_run

__all__ = [
    "Finding",
    "InputError",
    "Run",
    "Scenario",
    "Tokens",
    "Trial",
    "WorkbenchError",
    "load_scenarios",
    "open_run",
    "regressions",
    "run",
]
HOMES = ("errors", "result", "store", "runner", "analysis.baseline", "scenario.load")


def __getattr__(name: str) -> Any:
    """Import on first use, so that no command pays for another's libraries."""
    for home in HOMES if name in __all__ else ():
        if found := getattr(import_module(f"compare.{home}"), name, None):
            return found
    raise AttributeError(f"module 'compare' has no attribute {name!r}")

"""Compare a hand-rolled agent loop with the Claude Agent SDK. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from compare.analysis.baseline import regressions as regressions
    from compare.analysis.opening import open_run as open_run
    from compare.api.usage import Tokens as Tokens
    from compare.errors import InputError as InputError
    from compare.errors import WorkbenchError as WorkbenchError
    from compare.runner import run as run
    from compare.scenario.load import Scenario as Scenario
    from compare.scenario.load import load_scenarios as load_scenarios
    from compare.store.result import Finding as Finding
    from compare.store.result import Trial as Trial
    from compare.store.run import Run as Run

# Each name is imported when it is first used, so that no command pays for another's libraries.
HOMES = {
    "Finding": "compare.store.result",
    "InputError": "compare.errors",
    "Run": "compare.store.run",
    "Scenario": "compare.scenario.load",
    "Tokens": "compare.api.usage",
    "Trial": "compare.store.result",
    "WorkbenchError": "compare.errors",
    "load_scenarios": "compare.scenario.load",
    "open_run": "compare.analysis.opening",
    "regressions": "compare.analysis.baseline",
    "run": "compare.runner",
}
__all__ = list(HOMES)


def __getattr__(name: str) -> Any:
    if name not in HOMES:
        raise AttributeError(f"module 'compare' has no attribute {name!r}")
    return getattr(import_module(HOMES[name]), name)

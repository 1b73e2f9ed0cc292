"""What the loop leaves out, one file each. None of them touches loop.py."""

from collections.abc import Iterable
from importlib import import_module
from types import ModuleType

from handrolled.loop import Call, Execute
from handrolled.settings import Settings

# Each upgrade and the mechanics that it is for. The first is nearest the API.
UPGRADES = {
    "cache": ("prompt_caching",),
    "retry": ("rate_limit", "overload", "broken_connection", "stalled_request"),
    "budget": ("cost_limit",),
    "nudge": ("empty_reply",),
    "continuation": ("truncated_answer",),
    "cut_call": ("truncated_call",),
    "compact": ("context_overflow",),
    "memory": ("multi_turn",),
    "truncate": ("oversized_result",),
}


def load(names: Iterable[str]) -> list[ModuleType]:
    chosen = set(names)
    if unknown := chosen - {*UPGRADES, "all"}:
        raise ValueError(f"No such upgrade: {', '.join(sorted(unknown))}")
    wanted = [name for name in UPGRADES if {name, "all"} & chosen]
    return [import_module(f"{__name__}.{name}") for name in wanted]


def apply(
    names: Iterable[str], call: Call, execute: Execute, settings: Settings
) -> tuple[Call, Execute]:
    for upgrade in load(names):
        if hasattr(upgrade, "wrap_execute"):
            execute = upgrade.wrap_execute(execute)
        else:
            call = upgrade.wrap_call(call, settings)
    return call, execute

"""What the loop leaves out, one file each. None of them touches loop.py.

Each file holds a subclass of Loop, named Upgrade, that overrides a method or
two. Its docstring starts with the mechanics that it is for. A new file in this
folder is found without being listed anywhere.
"""

import pkgutil
from collections.abc import Iterable
from importlib import import_module

from handrolled.loop import Loop


def names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__))


def loop_with(upgrades: Iterable[str]) -> type[Loop]:
    """One class that inherits from them all. Each calls the next by super()."""
    chosen = set(upgrades)
    if unknown := chosen - {*names(), "all"}:
        raise ValueError(f"No such upgrade: {', '.join(sorted(unknown))}")
    classes = [
        import_module(f"{__name__}.{name}").Upgrade
        for name in reversed(names())
        if name in chosen or "all" in chosen
    ]
    return type("UpgradedLoop", (*classes, Loop), {})

"""Combine a class with some of the upgrades in a folder. Both agents do so."""

import pkgutil
from collections.abc import Iterable
from importlib import import_module
from typing import Any

Upgrades = Iterable[str | type]  # Names, "all", or classes of your own.


def names_in(package: str) -> list[str]:
    folders = import_module(package).__path__
    return sorted(module.name for module in pkgutil.iter_modules(folders))


def upgraded(base: type, package: str, upgrades: Upgrades) -> Any:
    """One class that inherits from them all. Each calls the next by super()."""
    chosen, known = list(upgrades), names_in(package)
    named = {item for item in chosen if isinstance(item, str)}
    if unknown := named - {*known, "all"}:
        raise ValueError(f"No such upgrade: {', '.join(sorted(unknown))}")
    classes = [
        import_module(f"{package}.{name}").Upgrade
        for name in known
        if name in named or "all" in named
    ]
    classes += [item for item in chosen if isinstance(item, type)]
    # An upgrade that builds on another brings that one along.
    brought = {parent for item in classes for parent in item.__mro__[1:]}
    bases = [item for item in reversed(classes) if item not in brought]
    return type(f"Upgraded{base.__name__}", (*bases, base), {})

"""Put upgrades in their written order, and combine them. Both agents do so."""

import pkgutil
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any

Upgrades = Iterable[str | Callable[..., Any]]  # Names, "all", or your own.
YOURS = "(yours)"  # In an order, this stands for each upgrade that it omits.


def names_in(package: str) -> list[str]:
    folders = import_module(package).__path__
    return sorted(module.name for module in pkgutil.iter_modules(folders))


def betas_in(package: str) -> tuple[str, ...]:
    return getattr(import_module(package), "BETA", ())


def spelt_out(package: str, names: Iterable[str]) -> list[str]:
    """Replace "all" with each upgrade that is not a beta."""
    chosen, known = set(names), names_in(package)
    if unknown := chosen - {*known, "all"}:
        raise ValueError(f"No such upgrade: {', '.join(sorted(unknown))}")
    if "all" in chosen:
        chosen |= set(known) - set(betas_in(package))
    return [name for name in known if name in chosen]


def upgrade_in(names: dict[str, Any]) -> Any:
    """A file's class or, if it only sets the SDK's options, its function."""
    return names.get("Upgrade") or names["configure"]


def in_order(package: str, upgrades: Upgrades) -> list[Any]:
    """Sort by the package's ORDER. Of your own, the last named comes first."""
    order, given = import_module(package).ORDER, list(upgrades)
    places: dict[str, list[Any]] = {place: [] for place in order}
    places[YOURS] = [item for item in given[::-1] if not isinstance(item, str)]
    for name in spelt_out(package, (n for n in given if isinstance(n, str))):
        upgrade = upgrade_in(vars(import_module(f"{package}.{name}")))
        places.get(name, places[YOURS]).append(upgrade)
    return [upgrade for place in order for upgrade in places[place]]


def combined(base: type, classes: list[type]) -> Any:
    """One class that inherits from them all. Each calls the next by super()."""
    # An upgrade that builds on another brings that one along.
    brought = {parent for item in classes for parent in item.__mro__[1:]}
    bases = dict.fromkeys(item for item in classes if item not in brought)
    return type(f"Upgraded{base.__name__}", (*bases, base), {})

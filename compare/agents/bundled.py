"""What the adapters of the two bundled agents share."""

from collections.abc import Iterable
from pathlib import Path

from compare.agents import source
from compare.errors import InputError, did_you_mean
from compare.store.setup import Code
from handrolled.upgrading import names_in


def chosen_upgrades(name: str, chosen: Iterable[str], package: str) -> list[str]:
    """With `all` spelt out, and with those that the chosen ones build on."""
    known, found = names_in(f"{package}.upgrades"), []
    for upgrade in chosen:
        if upgrade not in (*known, "all"):
            hint = did_you_mean(upgrade, known) or f" There are: {', '.join(known)}, all."
            raise InputError(f"{name}: no upgrade is named '{upgrade}'.{hint}")
        if upgrade == "all":
            return known
        found += [*source.upgrade_listing(f"{package}/upgrades/{upgrade}.py").needs, upgrade]
    return list(dict.fromkeys(found))


def code_of(main: str) -> Code:
    package = Path(main).parent
    names = names_in(f"{package}.upgrades")
    listings = {name: source.upgrade_listing(f"{package}/upgrades/{name}.py") for name in names}
    return Code(source.listing(main), listings)

"""What the adapters of the two bundled agents share."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from compare.agents import own_upgrades, source
from compare.agents.adapter import Job
from compare.errors import InputError, did_you_mean
from compare.store.setup import Code
from handrolled.upgrading import betas_in, names_in, spelt_out


def upgrades_for(job: Job) -> list[Any]:
    """In the agent's own process."""
    return [*job.upgrades, *map(own_upgrades.load, job.options.get("files", []))]


def chosen_upgrades(name: str, chosen: Iterable[str], package: str) -> list[str]:
    """The bundled ones, with `all` spelt out, and with those that they build on."""
    known = names_in(f"{package}.upgrades")
    bundled = [item for item in chosen if not own_upgrades.names_a_file(item)]
    for upgrade in bundled:
        if upgrade not in (*known, "all"):
            hint = did_you_mean(upgrade, known) or f" There are: {', '.join(known)}, all."
            raise InputError(f"{name}: no upgrade is named '{upgrade}'.{hint}")
    found = []
    for upgrade in spelt_out(f"{package}.upgrades", bundled):
        found += source.with_its_needs(package, upgrade)
    return list(dict.fromkeys(found))


def code_of(main: str) -> Code:
    package = str(Path(main).parent)
    listings = {}
    for name in names_in(f"{package}.upgrades"):
        listing = source.upgrade_listing(source.bundled_path(package, name))
        listings[name] = replace(listing, is_beta=name in betas_in(f"{package}.upgrades"))
    return Code(source.listing(main), listings)

"""What the adapters of the two bundled agents share."""

import ast
import runpy
from collections.abc import Iterable
from pathlib import Path

from compare.agents import source
from compare.agents.adapter import CrashError, Job
from compare.errors import InputError, did_you_mean
from compare.store.setup import Code
from handrolled.upgrading import names_in


def own_files(name: str, chosen: list[str]) -> list[str]:
    """The upgrades that are files of the user's, such as ./mine.py, by their full paths."""
    paths = [Path(item).expanduser() for item in chosen if item.endswith(".py")]
    for path in paths:
        try:
            tree = ast.parse(path.read_bytes(), path)
        except (OSError, SyntaxError, ValueError) as error:
            raise InputError(f"{name}: cannot load {path}: {error}") from None
        if not any(isinstance(n, ast.ClassDef) and n.name == "Upgrade" for n in tree.body):
            raise InputError(f"{name}: {path} must hold a class named Upgrade.")
    return [str(path.resolve()) for path in paths]


def upgrades_for(job: Job) -> list[str | type]:
    """In the agent's own process."""
    try:
        own = [runpy.run_path(path)["Upgrade"] for path in job.options.get("files", [])]
    except Exception as error:
        raise CrashError("cannot_start", f"Its upgrade cannot be loaded: {error!r}.") from None
    return [*job.upgrades, *own]


def chosen_upgrades(name: str, chosen: Iterable[str], package: str) -> list[str]:
    """The bundled ones, with `all` spelt out, and with those that they build on."""
    known = names_in(f"{package}.upgrades")
    bundled = [item for item in chosen if not item.endswith(".py")]
    for upgrade in bundled:
        if upgrade not in (*known, "all"):
            hint = did_you_mean(upgrade, known) or f" There are: {', '.join(known)}, all."
            raise InputError(f"{name}: no upgrade is named '{upgrade}'.{hint}")
    if "all" in bundled:
        return known
    found = []
    for upgrade in bundled:
        found += [*source.upgrade_listing(f"{package}/upgrades/{upgrade}.py").needs, upgrade]
    return list(dict.fromkeys(found))


def code_of(main: str) -> Code:
    package = Path(main).parent
    names = names_in(f"{package}.upgrades")
    listings = {name: source.upgrade_listing(f"{package}/upgrades/{name}.py") for name in names}
    return Code(source.listing(main), listings)

"""Turn the names in --agents into descriptions of what to run."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from compare import defaults
from compare.errors import InputError, did_you_mean
from compare.wire import Json
from handrolled.upgrades import UPGRADES

MOST = 6


@dataclass(frozen=True)
class AgentSpec:
    name: str
    family: str  # handrolled, sdk or command: which warm worker runs it.
    options: Json = field(default_factory=dict)


def resolve(names: Iterable[str | os.PathLike[str]] | str) -> list[AgentSpec]:
    given = names.split(",") if isinstance(names, str) else [os.fspath(name) for name in names]
    specs, mistakes = [], []
    for name in filter(None, map(str.strip, given)):
        try:
            specs.append(one(name))
        except InputError as error:
            mistakes.append(str(error))
    taken = [spec.name.casefold() for spec in specs]
    mistakes += [f"Two agents are named '{n}'." for n in dict.fromkeys(taken) if taken.count(n) > 1]
    if not mistakes and not 1 <= len(specs) <= MOST:
        mistakes.append(f"--agents takes one to {MOST} agents.")
    if mistakes:
        raise InputError("\n".join(mistakes))
    return specs


def one(name: str) -> AgentSpec:
    base, *upgrades = name.split("+")
    if name in ("sdk", "sdk-stock"):
        return AgentSpec(name, "sdk", {"stock": name == "sdk-stock"})
    if base == "handrolled":
        for upgrade in upgrades:
            if upgrade not in (known := [*UPGRADES, "all"]):
                hint = did_you_mean(upgrade, known) or f" There are: {', '.join(known)}."
                raise InputError(f"{name}: no upgrade is named '{upgrade}'.{hint}")
        return AgentSpec(name, "handrolled", {"upgrades": upgrades})
    if os.path.isfile(path := os.path.expanduser(name)):
        from compare.agents.agent_file import load  # Needs pydantic, which the others do not.

        options = load(Path(path))
        return AgentSpec(options.pop("name"), "command", options)
    hint = did_you_mean(name, [*defaults.AGENTS, "sdk-stock"])
    raise InputError(
        f"{name}: expected handrolled, handrolled+UPGRADE, sdk, sdk-stock or an agent file.{hint}"
    )

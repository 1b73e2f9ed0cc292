"""The kinds of agent, and what the names in --agents mean."""

import os
from collections import Counter
from collections.abc import Iterable

from compare.agents.adapter import Adapter
from compare.agents.command import CommandAdapter
from compare.agents.loop import LoopAdapter
from compare.agents.sdk import SdkAdapter
from compare.errors import InputError, did_you_mean
from compare.store.setup import AgentSpec

KINDS: list[Adapter] = [LoopAdapter(), SdkAdapter(), CommandAdapter()]
ADAPTERS = {adapter.family: adapter for adapter in KINDS}


def resolve(names: Iterable[str | os.PathLike[str]] | str) -> list[AgentSpec]:
    given = names.split(",") if isinstance(names, str) else [os.fspath(name) for name in names]
    agents, mistakes = [], []
    for name in given:
        try:
            if name.strip():
                agents.append(resolve_one(name.strip()))
        except InputError as error:
            mistakes.append(str(error))
    for name, count in Counter(agent.name.casefold() for agent in agents).items():
        if count > 1:
            mistakes.append(f"Two agents are named '{name}'.")
    if not mistakes and not agents:
        mistakes.append("--agents takes at least one agent.")
    if mistakes:
        raise InputError("\n".join(mistakes))
    return agents


def resolve_one(name: str) -> AgentSpec:
    for adapter in KINDS:
        if agent := adapter.recognise(name):
            return agent
    hint = did_you_mean(name, ["handrolled", "sdk", "sdk-bare", "sdk-stock"])
    raise InputError(
        f"{name}: expected handrolled or sdk-bare, each with any +UPGRADE, or sdk, sdk-stock "
        f"or an agent file.{hint}"
    )

"""Check everything that can be checked before a run starts, and describe the run."""

import json
import os
import platform
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import cached_property
from importlib import metadata
from pathlib import Path

import handrolled
from compare import files, prices
from compare.agents import program
from compare.agents.spec import AgentSpec
from compare.analysis.source import logic_lines
from compare.errors import InputError
from compare.gateway.spending import unpriced
from compare.gateway.upstream import Upstream
from compare.runner.options import Options
from compare.scenario.load import Scenario, load_scenarios
from compare.store import FORMAT
from compare.wire import Json
from handrolled import sandbox
from handrolled.upgrades import UPGRADES

PACKAGES = ("agent-compare", "anthropic", "claude-agent-sdk", "genai-prices")
# The parts of run.json that must not change before a run is resumed.
SETUP = ("mode", "model", "upstream", "repeat", "agents", "programs", "versions", "scenarios")


@dataclass
class Plan:
    scenarios: dict[str, Scenario]
    agents: dict[str, AgentSpec]
    options: Options
    upstream: Upstream | None
    workspaces: dict[str, str]  # As JSON, by fingerprint.
    meta: Json

    @cached_property
    def setup(self) -> str:
        return files.fingerprint(json.dumps([self.meta[key] for key in SETUP], sort_keys=True))


def make(
    given: Iterable[str | os.PathLike[str] | Scenario] | str | os.PathLike[str],
    agents: list[AgentSpec],
    options: Options,
) -> Plan:
    items = [given] if isinstance(given, str | os.PathLike) else list(given)
    loaded = [item for item in items if isinstance(item, Scenario)]
    names = [item for item in items if not isinstance(item, Scenario)]
    loaded += load_scenarios(names) if names or not loaded else []
    scenarios = {scenario.name: scenario for scenario in loaded}
    if len(scenarios) < len(loaded):
        raise InputError("Two scenarios have the same name.")

    upstream = Upstream.from_environment() if options.live else None
    if upstream and not options.token_cap and not prices.lookup(options.model):
        raise InputError(unpriced(options.model))
    workspaces, described = {}, {}
    for name, scenario in scenarios.items():
        serialised = json.dumps(scenario.files)
        workspaces[fingerprint := files.fingerprint(serialised)] = serialised
        described[name] = scenario.stored() | {"files": fingerprint}
        keep_key_out(upstream, serialised + json.dumps(described[name]), f"{scenario.path}")
    for agent in agents:
        keep_key_out(
            upstream, json.dumps([agent.options, passed(agent)]), f"The agent {agent.name}"
        )
        if agent.family == "command" and not sandbox.back_end():
            raise InputError(f"The agent {agent.name} must be confined. {sandbox.advice()}")

    meta = {
        "format": FORMAT,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "mode": "live" if upstream else "scripted",
        "model": options.model,
        "upstream": upstream and upstream.host,
        "repeat": options.repeat,
        "versions": versions(),
        "sandbox": sandbox.back_end(),
        "agents": [asdict(agent) for agent in agents],
        "programs": {agent.name: program.fingerprint(agent, passed(agent)) for agent in agents},
        "scenarios": described,
        "notes": [note for scenario in loaded for note in scenario.notes],
        "code": code(),
    }
    return Plan(scenarios, {a.name: a for a in agents}, options, upstream, workspaces, meta)


def passed(agent: AgentSpec) -> dict[str, str]:
    """The variables that an agent file passes through."""
    return {name: os.environ[name] for name in agent.options.get("env", ()) if name in os.environ}


def keep_key_out(upstream: Upstream | None, text: str, owner: str) -> None:
    if upstream and upstream.secrets.found_in(text):
        raise InputError(f"{owner} holds your API key, which no agent may see. Take it out.")


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in PACKAGES:
        found[name] = next((d.version for d in metadata.distributions(name=name)), "not installed")
    return found


def code() -> Json:
    """The loop and its upgrades as they are now, so that a run shows the code that ran."""

    def listing(path: str) -> Json:
        text = (Path(handrolled.__file__).parent / path).read_text(encoding="utf-8")
        return {"path": f"handrolled/{path}", "text": text, "lines": logic_lines(text)}

    upgrades = {
        name: listing(f"upgrades/{name}.py") | {"mechanics": list(mechanics)}
        for name, mechanics in UPGRADES.items()
    }
    return {"loop": listing("loop.py"), "upgrades": upgrades}

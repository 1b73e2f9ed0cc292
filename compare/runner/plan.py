"""Check everything that can be checked before a run starts, and describe the run."""

import json
import os
import platform
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from importlib import metadata

from compare.agents import hidden_files, install_size, source
from compare.agents.registry import ADAPTERS
from compare.api import prices
from compare.errors import InputError
from compare.gateway.spending import unpriced
from compare.gateway.upstream import Upstream
from compare.runner import known_secrets
from compare.runner.known_secrets import SECRET_NAME, variables_of
from compare.runner.options import Options
from compare.scenario import files
from compare.scenario.load import Scenario, load_scenarios
from compare.store.blanking import Blanker
from compare.store.damage import validated
from compare.store.setup import FORMAT, AgentSpec, Code, Setup
from handrolled import sandbox

PACKAGES = ("agent-compare", "anthropic", "claude-agent-sdk", "genai-prices")
Given = Iterable[str | os.PathLike[str] | Scenario] | str | os.PathLike[str]


@dataclass
class Plan:
    scenarios: dict[str, Scenario]
    agents: dict[str, AgentSpec]
    withheld: dict[str, list[str]]  # The files that each agent may not read.
    options: Options
    upstream: Upstream | None
    blanker: Blanker
    blanked: set[str]  # The scenarios that hold a secret.
    # These two are what the run's folder gets, so their secrets are blanked.
    workspaces: dict[str, str]  # As JSON text, by fingerprint.
    setup: Setup


def make(given: Given, agents: list[AgentSpec], options: Options) -> Plan:
    scenarios = gather(given)
    upstream = Upstream.from_environment() if options.live else None
    price = prices.lookup(options.model)  # Always, so that the first request does not wait for it.
    if upstream and not options.token_cap and not price:
        raise InputError(unpriced(options.model))

    stored = {name: scenario.stored() for name, scenario in scenarios.items()}
    names = [[agent.name, agent.options.get("here")] for agent in agents]
    public = [stored, names, options.model, [scenario.files for scenario in scenarios.values()]]
    blanker = Blanker(known_secrets.find(agents, upstream, public))

    workspaces, blanked = {}, set()
    for name, scenario in scenarios.items():
        if upstream:
            keep_key_out(upstream, json.dumps([scenario.files, stored[name]]), str(scenario.path))
        kept_files, kept_keys = blanker.data([scenario.files, stored[name]])
        if (kept_files, kept_keys) != (scenario.files, stored[name]):
            blanked.add(name)
        workspace = json.dumps(kept_files)
        stored[name]["files"] = files.fingerprint(workspace)
        workspaces[stored[name]["files"]] = workspace
    for agent in agents:
        described = json.dumps([asdict(agent), variables_of(agent)])
        keep_key_out(upstream, described, f"The agent {agent.name}")
        if (agent.is_foreign or agent.needs_sandbox) and not sandbox.back_end():
            raise InputError(f"The agent {agent.name} must be confined. {sandbox.advice()}")

    setup = Setup(
        format=FORMAT,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        mode="live" if upstream else "scripted",
        model=options.model,
        upstream=upstream.host if upstream else None,
        repeat=options.repeat,
        versions=versions(),
        sandbox=sandbox.back_end(),
        agents=[known_secrets.without_secret_settings(agent) for agent in agents],
        scenarios=stored,
        code=code_of(agents),
        programs={agent.name: program_of(agent) for agent in agents},
        notes=[note for scenario in scenarios.values() for note in scenario.notes],
        install_mb=install_sizes(agents),
    )
    setup = validated(Setup, blanker.data(asdict(setup)))
    by_name = {agent.name: agent for agent in agents}
    withheld = {agent.name: hidden_files.withheld_from(agent) for agent in agents}
    return Plan(
        scenarios, by_name, withheld, options, upstream, blanker, blanked, workspaces, setup
    )


def gather(given: Given) -> dict[str, Scenario]:
    items = [given] if isinstance(given, str | os.PathLike) else list(given)
    loaded = [item for item in items if isinstance(item, Scenario)]
    names = [item for item in items if not isinstance(item, Scenario)]
    if names or not loaded:
        loaded += load_scenarios(names)
    scenarios = {scenario.name: scenario for scenario in loaded}
    if len(scenarios) < len(loaded):
        raise InputError("Two scenarios have the same name.")
    return scenarios


def keep_key_out(upstream: Upstream | None, text: str, owner: str) -> None:
    if upstream and upstream.secrets.found_in(text):
        raise InputError(f"{owner} holds your API key, which no agent may see. Take it out.")


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in PACKAGES:
        found[name] = next((d.version for d in metadata.distributions(name=name)), "not installed")
    return found


def code_of(agents: list[AgentSpec]) -> dict[str, Code]:
    families = dict.fromkeys(agent.family for agent in agents)
    return {family: code for family in families if (code := ADAPTERS[family].code())}


def install_sizes(agents: list[AgentSpec]) -> dict[str, int]:
    libraries = {agent.family: ADAPTERS[agent.family].library for agent in agents}
    return {family: install_size.megabytes(name) for family, name in libraries.items() if name}


def program_of(agent: AgentSpec) -> str:
    """A password could be guessed from a fingerprint, so it has no part in one."""
    variables = {k: v for k, v in variables_of(agent).items() if not SECRET_NAME.search(k)}
    return source.fingerprint(ADAPTERS[agent.family].source_files(agent), variables)

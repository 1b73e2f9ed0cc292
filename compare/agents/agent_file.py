"""The format of the YAML file that describes someone else's agent."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from compare.agents.adapter import TOLD_SETTINGS
from compare.errors import suggestion
from compare.scenario.format import Calls, list_of_calls
from compare.scenario.placeholders import fill, how_to_escape, names_in
from compare.scenario.tools import DELEGATE, MAPPABLE
from compare.scenario.yaml.document import Location, typed
from compare.scenario.yaml.validation import OneOrMore, Patterns, Strict, Texts, YamlFile, listed
from compare.store.setup import AgentSpec

LIMITS = (
    "max_turns",
    "max_tokens",
    "request_seconds",
    "tool_seconds",
    "context_window",
    "cost_usd",
)
NAMES = ("here", "prompt", "workspace", "model", *LIMITS, *TOLD_SETTINGS)
SET_BY_US = re.compile(r"(?i)ANTHROPIC_(API_KEY|AUTH_TOKEN|BASE_URL)|.*_PROXY|HOME|TMPDIR")
WITHHELD = re.compile(r"(?i)(ANTHROPIC_|CLAUDE).*")


def variables(given: Any) -> Any:
    """A list of names is short for names with no values, which come from the user's shell."""
    return given if isinstance(given, dict) else dict.fromkeys(map(str, listed(given)))


def plain_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.+ -]{0,39}", name):
        raise ValueError("expected up to 40 letters, digits, spaces and . + - _")
    return name


OneCall = Annotated[Calls, BeforeValidator(list_of_calls), Field(max_length=1)]


class Tool(Strict):
    name: str | None = None
    input: Annotated[dict[str, Any], BeforeValidator(typed)] | None = None


class Finish(Strict):
    name: str
    input: Annotated[dict[str, Any], BeforeValidator(typed)]


class AgentFile(Strict):
    name: Annotated[str, AfterValidator(plain_name)]
    command: Annotated[list[str], Field(min_length=1)]
    stopped_codes: Annotated[list[Annotated[int, Field(ge=1, le=255)]], OneOrMore] = []
    tools: dict[str, Tool] = {}
    side_calls: Patterns = []
    env: Annotated[dict[str, str | None], BeforeValidator(variables)] = {}
    stopped: Patterns = []
    interactive: bool = False
    finish: Finish | None = None
    probe: OneCall = []
    large_probe: OneCall = []
    reads: Texts = []


def load(path: Path, family: str) -> AgentSpec:
    source = YamlFile(path)
    if isinstance(source.document.data, dict):
        source.document.data.setdefault("name", path.stem)
    agent = source.validate(AgentFile)
    if agent:
        check(agent, source)
    source.finish()
    assert agent

    here = str(path.parent.resolve())
    reads = [os.path.expanduser(fill(item, {"here": here})) for item in agent.reads]
    # A file that the command names is meant to be read.
    named = fill([*agent.command[1:], *filter(None, agent.env.values())], {"here": here})
    for file in (word for word in named if os.path.isabs(word) and os.path.isfile(word)):
        reads += dict.fromkeys([file, os.path.realpath(file)])
    options = {
        "here": here,
        "command": [os.path.expanduser(agent.command[0]), *agent.command[1:]],
        "reads": [os.path.abspath(os.path.join(here, item)) for item in reads],
        "stopped_codes": agent.stopped_codes,
        "stopped": agent.stopped,
        "interactive": agent.interactive,
        "env": {name: value for name, value in agent.env.items() if value is not None},
    }
    told = names_in([agent.command, agent.env])
    return AgentSpec(
        agent.name,
        family,
        options,
        tool_map={name: tool.model_dump(exclude_none=True) for name, tool in agent.tools.items()},
        side_calls=agent.side_calls,
        variables=[name for name, value in agent.env.items() if value is None],
        finish=agent.finish.model_dump() if agent.finish else None,
        probe=agent.probe[0] if agent.probe else None,
        large_probe=agent.large_probe[0] if agent.large_probe else None,
        untold=[name for name in LIMITS if name not in told],
        restarts=not agent.interactive,
        is_foreign=True,
        settings_taken=settings_taken(agent),
    )


def settings_taken(agent: AgentFile) -> list[str]:
    """One that has a tool for delegating needs no word of our subagents: it has its own."""
    used = names_in([agent.command, agent.env])
    used += ["subagents"] if DELEGATE in agent.tools else []
    return [name for name in TOLD_SETTINGS if name in used]


def check(agent: AgentFile, source: YamlFile) -> None:
    for index, word in enumerate(agent.command):
        check_placeholders(word, NAMES, ("command", index), source)
        if index and not os.path.isabs(word) and os.path.isfile(source.path.parent / word):
            advice = f"the command runs in the workspace, so write ${{here}}/{word}."
            source.add(("command", index), advice)
    check_placeholders(agent.reads, ("here",), ("reads",), source)
    for name, value in agent.env.items():
        check_placeholders(value, NAMES, ("env", name), source)
        if not re.fullmatch(r"\w+", name):
            source.add(("env",), f"expected a variable's name, found '{name}'. Write NAME: value.")
        elif SET_BY_US.fullmatch(name) or (value is None and WITHHELD.fullmatch(name)):
            source.add(("env",), f"{name} cannot be passed: the workbench sets or withholds it.")
    if agent.finish and names_in(agent.finish.input) != ["answer"]:
        source.add(("finish", "input"), "expected ${answer} in it, and no other placeholder.")
    if agent.interactive and "prompt" in names_in([agent.command, agent.env]):
        source.add(("interactive",), "each prompt is typed in, so leave out ${prompt}.")
    for name, tool in agent.tools.items():
        if name in MAPPABLE:
            check_placeholders(tool.input, MAPPABLE[name], ("tools", name, "input"), source)
        else:
            source.add(("tools", name), f"unknown tool.{suggestion(name, MAPPABLE)}")


def check_placeholders(value: Any, known: tuple[str, ...], at: Location, source: YamlFile) -> None:
    for name in names_in(value):
        if name not in known:
            hint = f"{suggestion(name, known)} {how_to_escape(name)}"
            source.add(at, f"unknown placeholder ${{{name}}}.{hint}")

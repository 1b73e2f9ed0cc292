"""The format of the YAML file that describes someone else's agent."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from compare.errors import suggestion
from compare.scenario.placeholders import fill, how_to_escape, names_in
from compare.scenario.tools import STANDARD
from compare.scenario.yaml.document import Location, typed
from compare.scenario.yaml.validation import OneOrMore, Patterns, Strict, Texts, YamlFile
from compare.store.setup import AgentSpec

NAMES = (
    *("here", "prompt", "workspace", "model"),
    *("max_turns", "max_tokens", "request_seconds", "tool_seconds", "cost_usd"),
)
RESERVED = re.compile(r"(?i)(ANTHROPIC_|CLAUDE).*|.*_PROXY|HOME|TMPDIR")


def passable(name: str) -> str:
    if not re.fullmatch(r"\w+", name):
        raise ValueError("expected just the name of a variable. Its value comes from your shell.")
    if RESERVED.fullmatch(name):
        raise ValueError(f"{name} cannot be passed: the workbench sets or withholds it.")
    return name


def plain_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.+ -]{0,39}", name):
        raise ValueError("expected up to 40 letters, digits, spaces and . + - _")
    return name


class Tool(Strict):
    name: str | None = None
    input: Annotated[dict[str, Any], BeforeValidator(typed)] | None = None


class AgentFile(Strict):
    name: Annotated[str, AfterValidator(plain_name)]
    command: Annotated[list[str], Field(min_length=1)]
    stopped_codes: Annotated[list[Annotated[int, Field(ge=1, le=255)]], OneOrMore] = []
    tools: dict[str, Tool] = {}
    side_calls: Patterns = []
    env: Annotated[list[Annotated[str, AfterValidator(passable)]], OneOrMore] = []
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
    options = {
        "here": here,
        "command": [os.path.expanduser(agent.command[0]), *agent.command[1:]],
        "reads": [os.path.abspath(os.path.join(here, item)) for item in reads],
        "stopped_codes": agent.stopped_codes,
    }
    return AgentSpec(
        agent.name,
        family,
        options,
        tool_map={name: tool.model_dump(exclude_none=True) for name, tool in agent.tools.items()},
        side_calls=agent.side_calls,
        variables=agent.env,
        needs_sandbox=True,
    )


def check(agent: AgentFile, source: YamlFile) -> None:
    for index, word in enumerate(agent.command):
        check_placeholders(word, NAMES, ("command", index), source)
        if index and not os.path.isabs(word) and os.path.isfile(source.path.parent / word):
            advice = f"the command runs in the workspace, so write ${{here}}/{word}."
            source.add(("command", index), advice)
    check_placeholders(agent.reads, ("here",), ("reads",), source)
    for name, tool in agent.tools.items():
        if name in STANDARD:
            check_placeholders(tool.input, STANDARD[name], ("tools", name, "input"), source)
        else:
            source.add(("tools", name), f"unknown tool.{suggestion(name, STANDARD)}")


def check_placeholders(value: Any, known: tuple[str, ...], at: Location, source: YamlFile) -> None:
    for name in names_in(value):
        if name not in known:
            hint = f"{suggestion(name, known)} {how_to_escape(name)}"
            source.add(at, f"unknown placeholder ${{{name}}}.{hint}")

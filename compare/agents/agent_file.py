"""The format of the YAML file that describes someone else's agent."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from compare.errors import did_you_mean
from compare.toolmap import STANDARD
from compare.validation import OneOrMore, Patterns, Source, Strict, Texts
from compare.wire import PLACEHOLDER, Json, compact, fill
from compare.yamlfile import Location, typed

NAMES = (
    *("here", "prompt", "workspace", "model"),
    *("max_turns", "max_tokens", "request_seconds", "tool_seconds"),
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


def load(path: Path) -> Json:
    source = Source(path)
    if isinstance(source.document.data, dict):
        source.document.data.setdefault("name", path.stem)
    if agent := source.validate(AgentFile):
        check(agent, source)
    source.finish()
    assert agent
    here = str(path.parent.resolve())
    reads = (os.path.expanduser(fill(item, {"here": here})) for item in agent.reads)
    agent.reads = [os.path.abspath(os.path.join(here, item)) for item in reads]
    agent.command[0] = os.path.expanduser(agent.command[0])
    return agent.model_dump(exclude_none=True) | {"here": here}


def check(agent: AgentFile, source: Source) -> None:
    def placeholders(value: Any, known: tuple[str, ...], at: Location) -> None:
        for name in PLACEHOLDER.findall(compact(value)):
            if name not in known:
                hint = did_you_mean(name, known) or f" Expected one of {', '.join(known)}."
                hint += f" To keep it as text, write ${{$}}{{{name}}}."
                source.add(at, f"unknown placeholder ${{{name}}}.{hint}")

    for index, word in enumerate(agent.command):
        placeholders(word, NAMES, ("command", index))
        if index and not os.path.isabs(word) and os.path.isfile(source.path.parent / word):
            advice = f"the command runs in the workspace, so write ${{here}}/{word}."
            source.add(("command", index), advice)
    placeholders(agent.reads, ("here",), ("reads",))
    for name, tool in agent.tools.items():
        if name in STANDARD:
            placeholders(tool.input, STANDARD[name], ("tools", name, "input"))
        else:
            hint = did_you_mean(name, STANDARD) or f" Expected one of {', '.join(STANDARD)}."
            source.add(("tools", name), f"unknown tool.{hint}")

"""The standard tools, and an agent's own names and arguments for them.

A tool map looks like this: {"read_file": {"name": "view", "input": {"file": "${path}"}}}
"""

import json
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import NamedTuple

from compare.api.raw import Json, as_object
from compare.scenario import placeholders
from handrolled.tools import TOOLS

# The names of each standard tool's arguments.
STANDARD = {tool["name"]: tuple(tool["input_schema"]["properties"]) for tool in TOOLS}
DELEGATE = "delegate"
MAPPABLE = STANDARD | {DELEGATE: ("agent", "task")}
SHORTEST_TASK = 20  # Characters, for a subagent. A shorter argument could turn up in any request.
DEFAULTS = {"list_files": {"path": "."}}


class Call(NamedTuple):
    name: str
    input: Json


def without_server(tool: str) -> str:
    """mcp__workspace__read_file -> read_file"""
    return tool.split("__", 2)[-1] if tool.startswith("mcp__") else tool


def known_as(tool: str, names: Collection[str], offered: Collection[str] = ()) -> str:
    """What a scenario or an agent file that uses `names` calls a tool of a request.

    The SDK offers the tool `look` as `mcp__workspace__look`. Such a prefix is dropped only where
    that leaves one of `names`. So a user's own `mcp__git__search` keeps its name.
    """
    short = without_server(tool)
    is_another_tool = short in offered or (bool(offered) and tool not in offered)
    return short if short in names and tool not in names and not is_another_tool else tool


def offered_name(name: str, tool_map: Json, offered: Iterable[str]) -> str | None:
    """What a request calls this tool, if it offers it."""
    own, tools = tool_map.get(name, {}).get("name") or name, list(offered)
    return next((tool for tool in tools if known_as(tool, [own], tools) == own), None)


def to_agent(call: Call, tool_map: Json, offered: Iterable[str]) -> Call:
    """A script's call, in the agent's terms."""
    name = offered_name(call.name, tool_map, offered) or call.name
    template = tool_map.get(call.name, {}).get("input")
    if template is None:
        return Call(name, call.input)
    given = DEFAULTS.get(call.name, {}) | call.input
    input = {}
    for key, value in template.items():
        needed = placeholders.names_in(value)
        if not given.keys() >= set(needed):
            continue  # A call that lacks an argument lacks it for this agent too.
        if needed and value == f"${{{needed[0]}}}":
            input[key] = given[needed[0]]  # Not as text, so that a wrong type stays wrong.
        else:
            input[key] = placeholders.fill(value, given)
    return Call(name, input)


def from_agent(call: Call, tool_map: Json) -> Call:
    """The standard call that an agent's call stands for, or else the call itself."""
    for standard, entry in tool_map.items():
        if (entry.get("name") or standard) != call.name:
            continue
        if entry.get("input") is None:
            return Call(standard, call.input)
        input = placeholders.unfill(entry["input"], call.input)
        if input is not None:
            return Call(standard, input)
    return call


def is_lacking(name: str, tool_map: Json, offered: Iterable[str]) -> bool:
    """Only a standard tool can be. Any other name in a script goes out as it is written."""
    return name in STANDARD and not offered_name(name, tool_map, offered)


def probe_for(call: Call, probe: Json, offered: Iterable[str]) -> Call:
    """The agent's harmless call, in place of this one. Wrong arguments stay wrong."""
    ((name, input),) = probe.items()
    is_wrong = not call.input.keys() <= set(STANDARD[call.name])
    return Call(offered_name(name, {}, offered) or name, call.input if is_wrong else input)


def answer_in(call: Call, finish: Json | None, also_works: bool) -> str | None:
    """The final answer, if this is a call to the agent's finishing tool."""
    if not finish or finish["name"] != call.name:
        return None
    if finish["input"] is None:  # Its whole input is the answer.
        return json.dumps(call.input)
    values = placeholders.unfill(finish["input"], call.input) or {}
    if "answer" in values:
        return str(values["answer"])
    return None if also_works else str(call.input)


def filled(input: Json, facts: dict[str, str], schema: Json) -> Json:
    """A fact is text. Where it is a whole argument that wants a number, it becomes one."""
    found: Json = placeholders.fill(input, facts)
    for key, value in input.items():
        kind = as_object(as_object(schema.get("properties")).get(key)).get("type")
        if kind in ("number", "integer", "boolean") and placeholders.is_one(value):
            with suppress(ValueError):
                found[key] = json.loads(found[key], parse_constant=str)
    return found

"""Translate between the four standard tools and an agent's own names and arguments."""

import re
from collections.abc import Iterable
from typing import Any

from compare import wire
from compare.wire import Json

STANDARD = {
    "read_file": ("path",),
    "write_file": ("path", "content"),
    "list_files": ("path",),
    "run_python": ("code",),
}


def offered_name(name: str, mapping: Json, offered: Iterable[str]) -> str | None:
    """What a request calls this tool, if it offers it."""
    own = mapping.get(name, {}).get("name") or name
    return next((tool for tool in offered if own in (tool, wire.bare_name(tool))), None)


def to_agent(name: str, input: Json, mapping: Json, offered: Iterable[str]) -> tuple[str, Json]:
    template = mapping.get(name, {}).get("input")
    if template is not None:
        given = {"path": ".", **input} if name == "list_files" else input
        absent = [f"${{{key}}}" for key in STANDARD[name] if key not in given]
        # A call that lacks an argument lacks it for this agent too, and a wrong type stays wrong.
        whole = {f"${{{key}}}": value for key, value in given.items()}
        input = {
            key: whole[value]
            if isinstance(value, str) and value in whole
            else wire.fill(value, given)
            for key, value in template.items()
            if not any(hole in wire.compact(value) for hole in absent)
        }
    return offered_name(name, mapping, offered) or name, input


def from_agent(name: str, input: Json, mapping: Json) -> tuple[str, Json]:
    """The standard call that an agent's call stands for, or else the call itself."""
    for standard, entry in mapping.items():
        if (entry.get("name") or standard) in (name, wire.bare_name(name)):
            if entry.get("input") is None:
                return standard, input
            if (found := unfill(entry["input"], input)) is not None:
                return standard, found
    return wire.bare_name(name), input


def unfill(template: Any, value: Any) -> Json | None:
    """The names that would turn `template` into `value`, or None if there are none."""
    if isinstance(template, list) and isinstance(value, list):
        template, value = dict(enumerate(template)), dict(enumerate(value))
    if isinstance(template, dict) and isinstance(value, dict):
        parts = [unfill(item, value[key]) for key, item in template.items() if key in value]
        if None in parts:
            return None
        return {key: item for part in parts for key, item in (part or {}).items()}
    if not isinstance(template, str):
        return {} if template == value else None
    pieces = wire.PLACEHOLDER.split(template)
    pieces[::2] = [text.replace(wire.DOLLAR, "$") for text in pieces[::2]]
    if pieces[::2] == ["", ""]:
        return {pieces[1]: value}
    found = re.fullmatch("(.*?)".join(map(re.escape, pieces[::2])), str(value), re.DOTALL)
    return dict(zip(pieces[1::2], found.groups(), strict=True)) if found else None

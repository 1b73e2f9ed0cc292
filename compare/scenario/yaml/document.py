"""Read a YAML file into plain data, with the line of every key, within fixed limits.

An unquoted scalar stays the text that was typed, so `1.10`, `007` and `no` survive. The model
that the data is checked against turns it into a number where a number is meant.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from compare.scenario.yaml import slips

MAX_BYTES = 20_000_000
MAX_DEPTH = 50
MAX_EXPANDED = 50_000_000  # Characters once aliases are expanded, where each node adds NODE.
NODE = 100
LISTS_OF_TEXT = ("prompt", "expect", "command")
LINE_BREAK = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels."

Location = tuple[str | int, ...]


class Plain(str):
    """A scalar that was written without quotes."""


class YamlError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class Anchor(NamedTuple):
    value: Any
    size: int
    depth: int


class Duplicate(NamedTuple):
    at: Location
    line: int
    first_line: int


@dataclass
class Document:
    data: Any = None
    lines: dict[Location, int] = field(default_factory=dict)
    duplicates: list[Duplicate] = field(default_factory=list)
    slips: list[tuple[Location, str]] = field(default_factory=list)


def read(path: Path) -> Document:
    try:
        with path.open("rb") as file:
            source = file.read(MAX_BYTES + 1)
        if len(source) > MAX_BYTES:
            raise YamlError(1, f"the file is over the limit of {MAX_BYTES // 10**6} MB.")
        return Builder(source).build()
    except OSError as error:
        raise YamlError(1, f"cannot be read: {error.strerror}.") from None
    except yaml.reader.ReaderError as error:
        line = source.count(b"\n", 0, error.position) + 1
        raise YamlError(line, f"{error.reason}. Save the file as UTF-8 text.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        if "nesting depth" in str(error.problem):
            raise YamlError(line + 1, TOO_DEEP) from None
        hint = hint_for(str(error.problem), source.splitlines(), line)
        raise YamlError(line + 1, f"not valid YAML: {error.problem}. {hint}") from None


def hint_for(problem: str, lines: list[bytes], index: int) -> str:
    """The likeliest cause of a syntax error in the line at `index`."""
    line = lines[index] if index < len(lines) else b""
    before = lines[index - 1] if 0 < index <= len(lines) else b""
    if re.match(rb" *\t", line):
        return "Indent with spaces, not tabs."
    if line.startswith(b"```"):
        return "Remove the Markdown fence."
    if "\u00a0".encode() in before + line:
        return "This line or the one before holds a no-break space: type a plain one."
    if "escape" in problem or "hexdecimal" in problem:
        return "Put text with backslashes in single quotes."
    return "Put text in quotes if it holds ': ' or starts with a symbol."


class Builder:
    """Builds the data from PyYAML's events, which alone keep duplicate keys and typed text."""

    def __init__(self, source: bytes) -> None:
        text = source.decode(json.detect_encoding(source), errors="replace")
        self.lines = LINE_BREAK.split(text)
        self.events = yaml.parse(source, yaml.CSafeLoader)
        self.document = Document()
        self.anchors: dict[str, Anchor] = {}
        self.size = self.deepest = 0

    def build(self) -> Document:
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                data = self.node(event, ())
                if self.document.data is None:
                    self.document.data = data
                elif data is not None:
                    raise YamlError(line_of(event), "expected one YAML document in the file.")
        return self.document

    def node(self, event: Any, at: Location) -> Any:
        self.document.lines.setdefault(at, line_of(event))
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise YamlError(line_of(event), f"no finished anchor &{event.anchor} comes before.")
            anchor = self.anchors[event.anchor]
            self.grow(event, anchor.size, len(at) + anchor.depth)
            return anchor.value
        size, deepest = self.size, self.deepest  # As they were before this node.
        self.deepest = 0
        self.grow(event, NODE + len(getattr(event, "value", "")), len(at))
        if isinstance(event, yaml.ScalarEvent):
            value = scalar(event)
            if not event.style and not event.tag:
                self.look_for_slips(event, at)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.node(item, (*at, i)) for i, item in enumerate(self.children())]
        else:
            value = self.mapping(at, in_braces=bool(event.flow_style))
        if event.anchor:
            self.anchors[event.anchor] = Anchor(value, self.size - size, self.deepest - len(at))
        self.deepest = max(self.deepest, deepest)
        return value

    def mapping(self, at: Location, in_braces: bool) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for event in self.children():
            if not isinstance(event, yaml.ScalarEvent):
                raise YamlError(line_of(event), "expected a plain key. Quote text that has braces.")
            key, here = event.value, (*at, event.value)
            if in_braces and own and (slip := slips.in_key(key, self.text_after(event))):
                self.document.slips.append((here, slip))
            first = self.document.lines.setdefault(here, line_of(event))
            value = self.node(next(self.events), here)
            if key == "<<" and not event.style:
                for source in value if isinstance(value, list) else [value]:
                    if not isinstance(source, dict):
                        raise YamlError(line_of(event), "expected a mapping to merge after <<.")
                    merged = source | merged
                continue
            if key in own:
                self.document.duplicates.append(Duplicate(here, line_of(event), first))
            own[key] = value
        return merged | own

    def look_for_slips(self, event: Any, at: Location) -> None:
        after = self.text_after(event)
        slip = slips.in_scalar(event.value, after)
        if not slip and at and at[0] in LISTS_OF_TEXT and isinstance(at[-1], int):
            slip = slips.in_list_item(event.value, after)
        if slip and at != ("about",):  # That is only read out.
            self.document.slips.append((at, slip))

    def text_after(self, event: Any) -> str:
        """The start of what follows it on its line."""
        end = event.end_mark
        return "".join(self.lines[end.line : end.line + 1])[end.column : end.column + 200]

    def children(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def grow(self, event: Any, size: int, depth: int) -> None:
        self.size += size
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            raise YamlError(line_of(event), TOO_DEEP)
        if self.size > MAX_EXPANDED:
            limit = f"{MAX_EXPANDED // 10**6} MB or {MAX_EXPANDED // NODE:,} values"
            raise YamlError(line_of(event), f"with aliases expanded, over the limit of {limit}.")


def line_of(event: Any) -> int:
    return int(event.start_mark.line) + 1


def scalar(event: Any) -> Any:
    kind = (event.tag or "").removeprefix("tag:yaml.org,2002:")
    if kind in ("int", "float", "bool", "null"):
        return typed(Plain(event.value))
    if kind not in ("", "str"):
        raise YamlError(line_of(event), f"unknown tag {event.tag}. Quote text that starts with !.")
    if event.style or kind:
        return event.value
    return None if event.value in ("", "~", "null") else Plain(event.value)


def typed(value: Any) -> Any:
    """Where no model says what is meant: unquoted text that is a JSON scalar becomes one."""
    if isinstance(value, dict):
        return {key: typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [typed(item) for item in value]
    if isinstance(value, Plain):
        with suppress(ValueError):
            return json.loads(value, parse_constant=str)
        return str(value)
    return value

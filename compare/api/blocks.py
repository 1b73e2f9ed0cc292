"""The blocks that a message is made of."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from compare.api.raw import Json, compact

REMINDER = re.compile(r"<system-reminder>.*?(?:</system-reminder>|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Block:
    """Two blocks are equal if they say the same, with or without a cache marker."""

    kind: str
    has_cache_marker: bool = field(compare=False)

    @property
    def content(self) -> str:
        """What the model reads of it. Ids, signatures and JSON's framing are left out."""
        raise NotImplementedError


@dataclass(frozen=True)
class Text(Block):
    text: str

    @property
    def content(self) -> str:
        return self.text.strip()


@dataclass(frozen=True)
class Thinking(Block):
    text: str
    signature: str | None  # For redacted thinking, its encrypted data.

    @property
    def content(self) -> str:
        return self.text.strip()


@dataclass(frozen=True)
class ToolUse(Block):
    id: str
    name: str
    input: object  # An object, unless the call is malformed.

    @property
    def content(self) -> str:
        return self.name + compact(self.input)

    @property
    def arguments(self) -> Json:
        return self.input if isinstance(self.input, dict) else {}


@dataclass(frozen=True)
class ToolResult(Block):
    call_id: str
    blocks: tuple[Block, ...]
    is_error: bool

    @property
    def content(self) -> str:
        return "".join(block.content for block in self.blocks)

    @property
    def text(self) -> str:
        return text_of(self.blocks, "\n")


@dataclass(frozen=True)
class Other(Block):
    """An image, a document, a server tool's block, or a kind that we have never seen."""

    fields: Json

    @property
    def content(self) -> str:
        return compact(self.fields)


def text_of(blocks: Iterable[Block], joint: str = "") -> str:
    return joint.join(block.text for block in blocks if isinstance(block, Text))


def without_reminders(text: str) -> str:
    """Without the <system-reminder> spans that a harness adds."""
    return REMINDER.sub("", text)


def bare_name(tool: str) -> str:
    """mcp__workspace__read_file -> read_file"""
    return tool.split("__", 2)[-1] if tool.startswith("mcp__") else tool

"""Requests and replies, as typed values. decode.py makes them from JSON."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from compare.api.blocks import (
    Block,
    Text,
    Thinking,
    ToolResult,
    ToolUse,
    text_of,
    without_reminders,
)
from compare.api.raw import Json

FINISHED = ("end_turn", "stop_sequence")  # The stop reasons of a whole answer.


class Piece(NamedTuple):
    """One block of a prompt, as the cache and the bill see it."""

    part: str  # tools, system, user, assistant, result or injected
    digest: bytes
    tokens: int
    has_cache_marker: bool


@dataclass(frozen=True)
class Message:
    role: str
    blocks: tuple[Block, ...]
    pieces: tuple[Piece, ...] = field(compare=False, repr=False)

    @property
    def text(self) -> str:
        return text_of(self.blocks)

    @property
    def calls(self) -> list[ToolUse]:
        return [block for block in self.blocks if isinstance(block, ToolUse)]

    @property
    def results(self) -> list[ToolResult]:
        return [block for block in self.blocks if isinstance(block, ToolResult)]

    @property
    def thinking(self) -> list[Thinking]:
        return [block for block in self.blocks if isinstance(block, Thinking)]

    @property
    def size(self) -> int:
        """In estimated tokens."""
        return sum(piece.tokens for piece in self.pieces)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: Json
    piece: Piece | None = field(compare=False, repr=False)  # None until the model asks for it.


@dataclass(frozen=True)
class Request:
    model: str | None
    streams: bool
    caches_whole_prompt: bool  # It has a cache marker at the top level.
    uses_thread: bool  # It asks the API to keep the history.
    holds_history: bool  # False if it holds only what is new in a thread.
    is_readable: bool
    tools: tuple[Tool, ...]
    system: Message
    messages: tuple[Message, ...]

    @cached_property
    def pieces(self) -> list[Piece]:
        """The whole prompt, in the cache's order: tools, system, messages."""
        pieces = [tool.piece for tool in self.tools if tool.piece]
        for message in (self.system, *self.messages):
            pieces += message.pieces
        return pieces

    @cached_property
    def size(self) -> int:
        """In estimated tokens."""
        return sum(piece.tokens for piece in self.pieces)

    @property
    def tool_names(self) -> list[str]:
        return [tool.name for tool in self.tools]

    def tool(self, name: str) -> Tool | None:
        return next((tool for tool in self.tools if tool.name == name), None)

    def messages_from(self, *roles: str) -> list[Message]:
        return [message for message in self.messages if message.role in roles]

    def last_from(self, *roles: str) -> Message | None:
        return next((m for m in reversed(self.messages) if m.role in roles), None)

    def messages_since(self, earlier: "Request") -> tuple[Message, ...]:
        """The messages from the first one that the earlier request did not have in that place."""
        for index, (ours, theirs) in enumerate(zip(self.messages, earlier.messages, strict=False)):
            if ours is not theirs and ours != theirs:
                return self.messages[index:]
        return self.messages[len(earlier.messages) :]

    def sources(self) -> list[str]:
        """What the model can learn from, in order: the user's text and the tools' results."""
        return [
            without_reminders(block.text)
            for message in self.messages_from("user")
            for block in message.blocks
            if isinstance(block, Text | ToolResult)
        ]

    def all_text(self) -> str:
        """The system prompt, and the text of every message."""
        return "\n".join(text_of(message.blocks, "\n") for message in (self.system, *self.messages))

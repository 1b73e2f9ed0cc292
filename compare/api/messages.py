"""Requests and replies, as typed values. decode.py makes them from JSON."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from compare.api import models
from compare.api.blocks import (
    Block,
    Summary,
    Text,
    Thinking,
    ToolResult,
    ToolUse,
    text_of,
    without_reminders,
)
from compare.api.raw import Json

FINISHED = ("end_turn", "stop_sequence")  # The stop reasons of a whole answer.
WINDOW_FULL = "model_context_window_exceeded"  # That of a reply that fills the window.


class Piece(NamedTuple):
    """One block of a prompt, as the cache and the bill see it."""

    part: str  # api, tools, system, user, injected, assistant, thinking, call or result
    digest: bytes
    tokens: int
    cache_marker: str | None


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
    def summary(self) -> str:
        """What the API made of the history, if it compacted that before it replied."""
        return "".join(block.text for block in self.blocks if isinstance(block, Summary))

    @property
    def size(self) -> int:
        """In estimated tokens."""
        return sum(piece.tokens for piece in self.pieces)


class Compacting(NamedTuple):
    """How a request asks the API to compact its history."""

    trigger: int  # In tokens.
    then_stops: bool  # The reply holds only the summary.


@dataclass(frozen=True)
class Tool:
    name: str
    kind: str  # Its type: custom, or one such as web_search_20250305.
    description: str
    schema: Json
    piece: Piece | None = field(compare=False, repr=False)  # None until the model asks for it.


@dataclass(frozen=True)
class Options:
    """A request's settings, apart from its model and its prompt."""

    streams: bool
    max_tokens: int | None
    tool_choice: str  # auto, any, tool or none
    forced_tool: str | None
    one_call_at_a_time: bool
    thinking: str | None  # Its type.
    thinking_display: str | None
    effort: str | None
    output_schema: Json | None
    sampling: tuple[str, ...]  # Which of temperature, top_p and top_k it changes.
    cache_marker: str | None  # At the top level, where it marks the last block.
    uses_thread: bool  # It asks the API to keep the history.
    continues_thread: bool
    compaction: Compacting | None
    resumes: bool  # It asks for a token with which to resume a cut or paused reply.
    resume_token: str | None
    drops_stale_thinking: bool  # In place of the 400 for thinking that follows an edit.

    @property
    def forces_a_call(self) -> bool:
        return self.tool_choice in ("any", "tool")

    @property
    def compacts_now(self) -> bool:
        """It asks for a summary and nothing else, whatever its size."""
        return self.compaction == Compacting(trigger=0, then_stops=True)


@dataclass(frozen=True)
class Request:
    model: str | None
    options: Options
    is_readable: bool
    preamble: Piece  # What the API itself adds.
    tools: tuple[Tool, ...]
    system: Message
    messages: tuple[Message, ...]

    @property
    def facts(self) -> models.Model:
        """What we know of its model."""
        return models.lookup(self.model)

    @property
    def holds_history(self) -> bool:
        return not self.options.continues_thread

    @property
    def lets_model_call(self) -> bool:
        return bool(self.tools) and self.options.tool_choice != "none"

    @property
    def lets_model_think(self) -> bool:
        if self.options.thinking is None:
            return self.facts.thinks_unasked
        return self.options.thinking != "disabled"

    @property
    def shows_thinking(self) -> bool:
        """Models with the newer tokenizer leave its text out, unless it is asked for."""
        usual = "omitted" if self.facts.tokenizer == "newer" else "summarized"
        return (self.options.thinking_display or usual) == "summarized"

    @property
    def shows_notes(self) -> bool:
        """Those that a model writes between calls, where they come as thinking."""
        display, kind = self.options.thinking_display, self.options.thinking
        return self.shows_thinking or display == "updates" or kind == "between_tools"

    @cached_property
    def pieces(self) -> list[Piece]:
        """The whole prompt, in the cache's order: tools, system, messages."""
        pieces = [self.preamble, *(tool.piece for tool in self.tools if tool.piece)]
        for message in (self.system, *self.messages):
            pieces += message.pieces
        return pieces

    @property
    def digests(self) -> list[bytes]:
        """Equal for two requests if the model reads the same in both."""
        return [piece.digest for piece in self.pieces]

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
        """What the model can learn from, in order: the user's text and the tools' results.

        Results stand in the order of their calls. The SDK sends them in the order that they end.
        """
        calls = (call for message in self.messages for call in message.calls)
        places = {call.id: place for place, call in enumerate(calls)}
        found = []
        for message in self.messages_from("user"):
            results = sorted(message.results, key=lambda result: places.get(result.call_id, 0))
            found += [result.text for result in results]
            found += [block.text for block in message.blocks if isinstance(block, Text)]
        return [without_reminders(text) for text in found]

    def all_text(self) -> str:
        """The system prompt, and the text of every message."""
        return "\n".join(text_of(message.blocks, "\n") for message in (self.system, *self.messages))

"""Turn a trial's raw JSON into typed values, whatever shape an agent gave it."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from compare.api import tokens
from compare.api.blocks import Block, Other, Text, Thinking, ToolResult, ToolUse
from compare.api.messages import Message, Request, Tool
from compare.api.raw import Json, as_object, blocks_in, objects

Value = TypeVar("Value")
BILLING_HEADER = "x-anthropic-billing-header"  # The SDK's first system block, which is free.


class Decoder:
    """Each request repeats the history. A part that requests share is decoded once."""

    def __init__(self, folder: str = "") -> None:
        self.folder = folder  # The trial's, whose path counts the same on every machine.
        self._decoded: dict[int, tuple[Any, Any]] = {}

    def request(self, body: Json) -> Request:
        return self._once(body, self._request)

    def message(self, raw: Json | None) -> Message:
        """A message in a request, or a reply."""
        return self._once(raw, self._message) if raw else Message("assistant", (), ())

    def _request(self, body: Json) -> Request:
        model = body.get("model")
        return Request(
            model=model if isinstance(model, str) else None,
            streams=bool(body.get("stream")),
            caches_whole_prompt=bool(body.get("cache_control")),
            uses_thread="thread" in body,
            holds_history=as_object(body.get("thread")).get("type") != "continue",
            is_readable=bool(body),
            tools=tuple(self._once(tool, self._tool) for tool in objects(body.get("tools"))),
            system=self._system(body.get("system")),
            messages=tuple(self._once(m, self._message) for m in objects(body.get("messages"))),
        )

    def _tool(self, raw: Json) -> Tool:
        piece = None
        if not raw.get("defer_loading"):
            piece = tokens.piece("tools", other_block(raw), self.folder)
        schema = as_object(raw.get("input_schema"))
        return Tool(str(raw.get("name")), str(raw.get("description", "")), schema, piece)

    def _system(self, raw: Any) -> Message:
        blocks = tuple(block(item) for item in blocks_in(raw))
        billed = [item for item in blocks if not item.content.startswith(BILLING_HEADER)]
        pieces = tuple(tokens.piece("system", item, self.folder) for item in billed)
        return Message("system", blocks, pieces)

    def _message(self, raw: Json) -> Message:
        role = str(raw.get("role", "assistant"))
        blocks = tuple(block(item) for item in blocks_in(raw.get("content")))
        pieces = tuple(tokens.piece(part_of(item, role), item, self.folder) for item in blocks)
        return Message(role, blocks, pieces)

    def _once(self, raw: Json, decode: Callable[[Json], Value]) -> Value:
        # The raw value is kept beside the result, so that Python cannot reuse its id.
        if id(raw) not in self._decoded:
            self._decoded[id(raw)] = raw, decode(raw)
        return cast(Value, self._decoded[id(raw)][1])


def part_of(item: Block, role: str) -> str:
    if isinstance(item, ToolResult):
        return "result"
    return "injected" if role == "system" else role


def block(raw: Json) -> Block:
    kind, marked = str(raw.get("type")), bool(raw.get("cache_control"))
    match kind:
        case "text":
            return Text(kind, marked, str(raw.get("text", "")))
        case "thinking":
            return Thinking(kind, marked, str(raw.get("thinking", "")), raw.get("signature"))
        case "redacted_thinking":
            return Thinking(kind, marked, "", raw.get("data"))
        case "tool_use":
            return ToolUse(kind, marked, str(raw.get("id")), str(raw.get("name")), raw.get("input"))
        case "tool_result":
            inner = tuple(block(item) for item in blocks_in(raw.get("content")))
            call_id = str(raw.get("tool_use_id"))
            return ToolResult(kind, marked, call_id, inner, bool(raw.get("is_error")))
    return other_block(raw)


def other_block(raw: Json) -> Other:
    fields = {key: value for key, value in raw.items() if key != "cache_control"}
    return Other(str(raw.get("type")), bool(raw.get("cache_control")), fields)

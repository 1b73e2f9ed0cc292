"""Turn a trial's raw JSON into typed values, whatever shape an agent gave it."""

import math
from collections.abc import Callable
from hashlib import blake2b
from typing import Any, TypeVar, cast

from compare.api import compaction, meter, models, tokens
from compare.api.blocks import Block, Image, Other, Summary, Text, Thinking, ToolResult, ToolUse
from compare.api.messages import Message, Options, Piece, Request, Tool
from compare.api.models import Model
from compare.api.raw import Json, as_object, blocks_in, compact, kind_of, objects
from compare.api.tokens import RATES

Value = TypeVar("Value")
BILLING_HEADER = "x-anthropic-billing-header"  # The SDK's first system block, which is free.
READ_BY_MODEL = ("name", "description", "input_schema")


class Decoder:
    """Each request repeats the history. A part that requests share is decoded once."""

    def __init__(self, folder: str = "") -> None:
        self.folder = folder  # The trial's, whose path counts the same on every machine.
        self._decoded: dict[tuple[int, str], tuple[Any, Any]] = {}

    def request(self, body: Json) -> Request:
        return self._once(body, models.lookup(model_in(body)), self._request)

    def message(self, raw: Json | None, model: Model) -> Message:
        """A message in a request, or a reply."""
        return self._once(raw, model, self._message) if raw else Message("assistant", (), ())

    def compacted(self, body: Json, reply: Json | None) -> Request | None:
        """If the reply opens with a summary: the request as the model then read it."""
        opening = objects(as_object(reply).get("content"))[:1]
        if not any(map(compaction.is_summary, opening)):
            return None
        return self.request(body | {"messages": [{"role": "assistant", "content": opening}]})

    def _request(self, body: Json, model: Model) -> Request:
        options = options_in(body)
        tools = tuple(self._once(tool, model, self._tool) for tool in objects(body.get("tools")))
        messages = compaction.as_read(objects(body.get("messages")))
        return Request(
            model=model_in(body),
            options=options,
            is_readable=bool(body),
            preamble=preamble(options, bool(tools), model),
            tools=tools,
            system=self._system(body.get("system"), model),
            messages=tuple(self._once(message, model, self._message) for message in messages),
        )

    def _tool(self, raw: Json, model: Model) -> Tool:
        piece = None
        if not raw.get("defer_loading"):
            read = Other("tool", marker_in(raw), {key: raw.get(key) for key in READ_BY_MODEL})
            piece = self._piece("tools", read, model)
        schema = as_object(raw.get("input_schema"))
        name, description = str(raw.get("name")), str(raw.get("description", ""))
        return Tool(name, kind_of(raw), description, schema, piece)

    def _system(self, raw: Any, model: Model) -> Message:
        blocks = tuple(block(item) for item in blocks_in(raw))
        billed = [item for item in blocks if not item.content.startswith(BILLING_HEADER)]
        return Message("system", blocks, tuple(self._piece("system", b, model) for b in billed))

    def _message(self, raw: Json, model: Model) -> Message:
        role = str(raw.get("role", "assistant"))
        cut = map(as_far_as_it_came, objects(raw.get("incomplete_content")))
        blocks = tuple(block(item) for item in (*blocks_in(raw.get("content")), *cut))
        pieces = [self._piece(part_of(item, role), item, model) for item in blocks]
        if pieces:  # The last block carries the cost of the message's own framing.
            pieces[-1] = pieces[-1]._replace(tokens=pieces[-1].tokens + round(RATES.message))
        return Message(role, blocks, tuple(pieces))

    def _piece(self, part: str, item: Block, model: Model) -> Piece:
        size = round(tokens.of_block(item, model, self.folder))
        return Piece(part, digest(f"{part}:{item.content}"), size, item.cache_marker)

    def _once(self, raw: Json, model: Model, decode: Callable[[Json, Model], Value]) -> Value:
        # The raw value is kept beside the result, so that Python cannot reuse its id.
        key = id(raw), model.tokenizer
        if key not in self._decoded:
            self._decoded[key] = raw, decode(raw, model)
        return cast(Value, self._decoded[key][1])


def digest(text: str) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=16).digest()


def model_in(body: Json) -> str | None:
    model = body.get("model")
    return model if isinstance(model, str) else None


def marker_in(raw: Json) -> str | None:
    """How long a cache marker asks to be kept, if there is one."""
    marker = raw.get("cache_control")
    return str(as_object(marker).get("ttl", "5m")) if marker else None


def options_in(body: Json) -> Options:
    choice, thinking = as_object(body.get("tool_choice")), as_object(body.get("thinking"))
    output, max_tokens = as_object(body.get("output_config")), body.get("max_tokens")
    resumption = as_object(body.get("resumption"))
    binding = as_object(thinking.get("block_binding"))
    token = resumption.get("token")
    defaults = {"temperature": 1, "top_p": 1, "top_k": None}
    return Options(
        streams=bool(body.get("stream")),
        max_tokens=max_tokens if isinstance(max_tokens, int) else None,
        tool_choice=str(choice.get("type", "auto")),
        forced_tool=choice.get("name"),
        one_call_at_a_time=bool(choice.get("disable_parallel_tool_use")),
        thinking=thinking.get("type"),
        thinking_display=thinking.get("display"),
        effort=output.get("effort"),
        output_schema=as_object(output.get("format")).get("schema"),
        sampling=tuple(
            key for key, usual in defaults.items() if body.get(key) not in (None, usual)
        ),
        cache_marker=marker_in(body),
        uses_thread="thread" in body,
        continues_thread=as_object(body.get("thread")).get("type") == "continue",
        compaction=compaction.asked_for(body),
        resumes=resumption.get("type") == "enabled",
        resume_token=str(token) if token else None,
        drops_stale_thinking=binding.get("prefix_mismatch_behavior") == "drop_block",
    )


def preamble(options: Options, has_tools: bool, model: Model) -> Piece:
    """The text that the API itself puts before the prompt."""
    size = RATES.request
    if has_tools:
        size += model.forced_tool_prompt if options.forces_a_call else model.tool_prompt
    if options.output_schema:
        size += RATES.output_format + tokens.of_text(compact(options.output_schema), model)
    if options.thinking == "enabled":
        size += RATES.thinking_budget
    return Piece("api", digest(compact(options.output_schema)), math.ceil(size), None)


def part_of(item: Block, role: str) -> str:
    if isinstance(item, ToolResult):
        return "result"
    if isinstance(item, ToolUse):
        return "call"
    if isinstance(item, Thinking):
        return "thinking"
    return "injected" if role == "system" else role


def as_far_as_it_came(cut: Json) -> Json:
    """An item of a reply's `incomplete_content`, as the ordinary block that it was to be."""
    found = cut | {"type": str(cut.get("type")).removeprefix("incomplete_")}
    if "partial_json" in cut:
        input = meter.parse(str(cut["partial_json"]).encode(errors="replace"))
        found |= {"id": cut.get("tool_use_id"), "input": input}
    return found


def block(raw: Json) -> Block:
    kind, marker = str(raw.get("type")), marker_in(raw)
    match kind:
        case "text":
            return Text(kind, marker, str(raw.get("text") or ""))
        case "thinking":
            return Thinking(kind, marker, str(raw.get("thinking", "")), raw.get("signature"))
        case "redacted_thinking":
            return Thinking(kind, marker, "", raw.get("data"))
        case "tool_use":
            return ToolUse(kind, marker, str(raw.get("id")), str(raw.get("name")), raw.get("input"))
        case "tool_result":
            inner = tuple(block(item) for item in blocks_in(raw.get("content")))
            call_id = str(raw.get("tool_use_id"))
            return ToolResult(kind, marker, call_id, inner, bool(raw.get("is_error")))
        case "compaction":
            return Summary(kind, marker, str(raw.get("content") or ""))
        case "image":
            source = as_object(raw.get("source"))
            if source.get("type") == "base64":
                return Image(kind, marker, str(source.get("media_type")), str(source.get("data")))
            return Image(kind, marker, None, str(source.get("url") or source.get("file_id")))
    return Other(kind, marker, {key: value for key, value in raw.items() if key != "cache_control"})

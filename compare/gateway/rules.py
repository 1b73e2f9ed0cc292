"""The requests that the real API refuses, in its own words: clients match on the wording."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

import jiter

from compare import wire
from compare.gateway.replies import ApiError
from compare.wire import Json

MAX_BYTES = 32 * 1024 * 1024
# Steps over every escape, and captures a surrogate that has no partner.
ESCAPES = re.compile(rb"\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)", re.IGNORECASE)


def parse(raw: bytes) -> tuple[Json, ApiError | None]:
    """The body as far as it can be read, and the error if the API would not read it."""
    if len(raw) > MAX_BYTES:
        return {}, ApiError(413)
    try:
        body, error = jiter.from_json(raw), None
    except ValueError as problem:
        body, why = {}, str(problem)
        if lone := next((found for found in ESCAPES.finditer(raw) if found[1]), None):
            why = f"no low surrogate in string: line 1 column {lone.end() + 1} (char {lone.end()})"
            with suppress(ValueError):
                body = json.loads(ESCAPES.sub(lambda m: b"\\ufffd" if m[1] else m[0], raw))
        error = ApiError(400, f"The request body is not valid JSON: {why}")
    if not isinstance(body, dict):
        return {}, ApiError(400, "The request body must be a JSON object.")
    return body, error


def check(body: Json, paused: bool) -> None:
    """`paused` says that the last reply ended on pause_turn, and so may be sent back last."""
    if "thread" in body:
        details = {"error_code": "thread_unsupported_request"}
        raise ApiError(400, "This request cannot use a thread.", details=details)
    for find in (shape, contents, pairing):
        for message in find(body):
            raise ApiError(400, message)
    if not paused and wire.dialogue(body)[-1]["role"] == "assistant":
        raise ApiError(
            400,
            "This model does not support assistant message prefill. "
            "The conversation must end with a user message.",
        )


def shape(body: Json) -> Iterator[str]:
    for key, kind in (("model", str), ("max_tokens", int), ("messages", list)):
        if not isinstance(body.get(key), kind):
            yield f"{key}: Field required"
    for n, message in enumerate(body["messages"]):
        if not isinstance(message, dict) or not isinstance(message.get("content"), str | list):
            yield f"messages.{n}.content: Field required"
        if message.get("role") not in ("user", "assistant", "system"):
            yield f"messages.{n}.role: Input should be 'user', 'assistant' or 'system'"
        for m, block in enumerate(
            message["content"] if isinstance(message["content"], list) else ()
        ):
            if not isinstance(block, dict) or not isinstance(block.get("type"), str):
                yield f"messages.{n}.content.{m}.type: Field required"
            if not isinstance(block.get("content") or "", str | list) and "result" in block["type"]:
                yield f"messages.{n}.content.{m}.content: Input should be a string or a list"
    if not wire.dialogue(body):
        yield "messages: at least one message is required"
    if len(wire.tools(body)) < len(wire.objects(body.get("tools"))):
        yield "tools: Tool names must be unique."


def contents(body: Json) -> Iterator[str]:
    history, ids = body["messages"], set()
    marked = [body, *wire.objects(body.get("tools")), *wire.as_blocks(body.get("system"))]
    for n, message in enumerate(history):
        if not message["content"]:
            if n < len(history) - 1 or message["role"] != "assistant":
                yield (
                    f"messages.{n}: all messages must have non-empty content "
                    "except for the optional final assistant message"
                )
            continue
        for m, block in enumerate(wire.blocks(message)):
            marked.append(block)
            if block["type"] == "text" and not block.get("text"):
                yield "messages: text content blocks must be non-empty"
            elif block["type"] == "tool_use":
                if str(block.get("id")) in ids:
                    yield f"messages.{n}.content.{m}: `tool_use` ids must be unique"
                ids.add(str(block.get("id")))
            elif block.get("is_error") and not any(b.get("text", 1) for b in wire.blocks(block)):
                yield (
                    f"messages.{n}.content.{m}.tool_result: "
                    "content cannot be empty if `is_error` is true"
                )
    if (markers := sum(bool(item.get("cache_control")) for item in marked)) > 4:
        yield f"A maximum of 4 blocks with cache_control may be provided. Found {markers}."


def pairing(body: Json) -> Iterator[str]:
    """Results open the turn after their calls. Consecutive messages of one role are one turn."""
    spoken = [(n, m) for n, m in enumerate(body["messages"]) if m["role"] != "system"]
    waiting: dict[str, int] = {}
    for role, turn in groupby(spoken, key=lambda item: item[1]["role"]):
        placed = [(n, m, b) for n, message in turn for m, b in enumerate(wire.blocks(message))]
        for n, m, block in placed:
            if role == "assistant":
                if block["type"] == "tool_use":
                    waiting[str(block.get("id"))] = n
            elif block["type"] != "tool_result":
                yield from unanswered(waiting)
            elif waiting.pop(id := str(block.get("tool_use_id")), None) is None:
                yield (
                    f"messages.{n}.content.{m}: unexpected `tool_use_id` found in `tool_result` "
                    f"blocks: {id}. Each `tool_result` block must have a corresponding "
                    "`tool_use` block in the previous message."
                )
        if role == "user":
            yield from unanswered(waiting)
    yield from unanswered(waiting)


def unanswered(waiting: dict[str, int]) -> Iterator[str]:
    if waiting:
        yield (
            f"messages.{min(waiting.values())}: `tool_use` ids were found without `tool_result` "
            f"blocks immediately after: {', '.join(waiting)}. Each `tool_use` block must have a "
            "corresponding `tool_result` block in the next message."
        )

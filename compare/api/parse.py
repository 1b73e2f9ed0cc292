"""Read a request's bytes as the API does, and refuse a body that has the wrong shape."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

import jiter

from compare.api.errors import ApiError
from compare.api.raw import Json, as_object

MAX_BYTES = 32 * 1024 * 1024
ROLES = ("user", "assistant", "system")
# Matches each escape in JSON text. Its group holds a surrogate that has no partner.
ESCAPE = re.compile(rb"\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)", re.IGNORECASE)


def parse(raw: bytes) -> tuple[Json, ApiError | None]:
    """The body as far as it can be read, and the error if the API would not read it."""
    if len(raw) > MAX_BYTES:
        return {}, ApiError(413)
    try:
        body = jiter.from_json(raw)
    except ValueError as problem:
        body, why = rescue(raw, str(problem))
        return body, ApiError(400, f"The request body is not valid JSON: {why}")
    if not isinstance(body, dict):
        return {}, ApiError(400, "The request body must be a JSON object.")
    return body, None


def rescue(raw: bytes, why: str) -> tuple[Json, str]:
    """A body whose only fault is a lone surrogate is still worth recording."""
    lone = next((found for found in ESCAPE.finditer(raw) if found[1]), None)
    if not lone:
        return {}, why
    why = f"no low surrogate in string: line 1 column {lone.end() + 1} (char {lone.end()})"
    mended = ESCAPE.sub(lambda found: b"\\ufffd" if found[1] else found[0], raw)
    with suppress(ValueError):
        return as_object(json.loads(mended)), why
    return {}, why


def shape_faults(body: Json) -> Iterator[str]:
    """Only the first is meant to be read: each check relies on those before it."""
    for key, kind in (("model", str), ("max_tokens", int), ("messages", list)):
        if not isinstance(body.get(key), kind):
            yield f"{key}: Field required"
    for n, message in enumerate(body["messages"]):
        content = as_object(message).get("content")
        if not isinstance(content, str | list) and not only_sets_options(as_object(message)):
            yield f"messages.{n}.content: Field required"
        if message.get("role") not in ROLES:
            yield f"messages.{n}.role: Input should be 'user', 'assistant' or 'system'"
        if isinstance(content, list):
            for m, block in enumerate(content):
                yield from block_faults(as_object(block), f"messages.{n}.content.{m}")


def only_sets_options(message: Json) -> bool:
    """A system message that changes the effort needs no content."""
    return message.get("role") == "system" and bool(message.get("output_config"))


def block_faults(block: Json, where: str) -> Iterator[str]:
    if not isinstance(block.get("type"), str):
        yield f"{where}.type: Field required"
    if block["type"] == "tool_result" and not isinstance(block.get("content") or "", str | list):
        yield f"{where}.content: Input should be a string or a list"


def endpoint(path: str) -> list[str]:
    """/v1/messages -> ["messages"]. Frameworks differ on whether a base URL includes the /v1."""
    return [part for part in path.split("/") if part not in ("", "v1")]

"""What a model answers with, before it is delivered: errors, JSON bodies and event streams."""

import json
from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import dataclass, field

from compare.wire import Json

ERRORS = {
    400: ("invalid_request_error", "The request is not valid."),
    401: ("authentication_error", "invalid x-api-key"),
    403: ("permission_error", "This key may not use this resource."),
    404: ("not_found_error", "Not found"),
    413: ("request_too_large", "Request exceeds the maximum allowed number of bytes."),
    429: ("rate_limit_error", "This request would exceed your rate limit."),
    529: ("overloaded_error", "Overloaded"),
}
JSON, EVENTS = "application/json", "text/event-stream"


@dataclass
class Response:
    status: int
    chunks: AsyncIterator[bytes]  # Of a stream, each is one whole event.
    headers: dict[str, str] = field(default_factory=lambda: {"content-type": JSON})
    at_once: bool = False  # Send a stream in one write, with no gaps of our own making.

    @property
    def streams(self) -> bool:
        return self.headers.get("content-type", "").startswith(EVENTS)


class ApiError(Exception):
    """A request that the gateway answers with an error of its own."""

    def __init__(self, status: int, message: str | None = None, **more: object) -> None:
        kind, default = ERRORS.get(status, ("api_error", "Internal server error"))
        self.status = status
        self.body: Json = {
            "type": "error",
            "error": {"type": kind, "message": message or default, **more},
            "request_id": "req_gateway",
        }

    def response(self) -> Response:
        return as_json(self.body, self.status)


async def each(chunks: Iterable[bytes]) -> AsyncIterator[bytes]:
    for chunk in chunks:
        yield chunk


def as_json(body: Json, status: int = 200) -> Response:
    return Response(status, each([json.dumps(body).encode()]))


def event(data: Json) -> bytes:
    return f"event: {data['type']}\ndata: {json.dumps(data)}\n\n".encode()


def as_message(message: Json, stream: bool) -> Response:
    """On `max_tokens`, the last call's JSON is clipped, or without streaming loses its last key."""
    if stream:
        return Response(
            200, each(map(event, events(message))), {"content-type": EVENTS}, at_once=True
        )
    if last := cut_call(message):
        last["input"] = dict(list(last["input"].items())[:-1])
    return as_json(message)


def cut_call(message: Json) -> Json | None:
    last: Json = message["content"][-1] if message["content"] else {}
    return last if message["stop_reason"] == "max_tokens" and "input" in last else None


def events(message: Json) -> Iterator[Json]:
    usage = message["usage"]
    opening: Json = {"content": [], "stop_reason": None, "usage": {**usage, "output_tokens": 1}}
    yield {"type": "message_start", "message": message | opening}
    yield {"type": "ping"}
    for index, block in enumerate(message["content"]):
        empty, deltas = split(block, clip=block is cut_call(message))
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": usage}
    yield {"type": "message_stop"}


def split(block: Json, clip: bool) -> tuple[Json, list[Json]]:
    """A block's empty start, and its deltas: two halves, so that a drop falls between them."""

    def halves(kind: str, key: str, text: str) -> list[Json]:
        middle = (len(text) + 1) // 2
        return [{"type": kind, key: part} for part in (text[:middle], text[middle:]) if part]

    if block["type"] == "text":
        return {"text": ""}, halves("text_delta", "text", block["text"])
    if block["type"] == "thinking":
        signed = {"type": "signature_delta", "signature": block["signature"]}
        deltas = halves("thinking_delta", "thinking", block["thinking"])
        return {"thinking": "", "signature": ""}, [*deltas, signed]
    text = json.dumps(block["input"])
    if clip:
        last = json.dumps(next(reversed(block["input"].values()), ""))
        text = text[: -1 - len(last) // 2] or "{"
    return {"input": {}}, halves("input_json_delta", "partial_json", text)

"""Write a reply as the API does: as one JSON body, or as a stream of events."""

import json
from collections.abc import Iterator

from compare.api.models import Model
from compare.api.raw import Json

DIRECT = {"type": "direct"}
ONLY_AT_START = ("cache_creation", "service_tier")


def text(words: str) -> Json:
    return {"type": "text", "text": words}


def thinking(thought: str, signature: str) -> Json:
    return {"type": "thinking", "thinking": thought, "signature": signature}


def redacted(data: str) -> Json:
    return {"type": "redacted_thinking", "data": data}


def tool_use(id: str, name: str, input: Json) -> Json:
    return {"type": "tool_use", "id": id, "name": name, "input": input, "caller": DIRECT}


def reply(id: str, model: str | None, content: list[Json], stop: str, usage: Json) -> Json:
    return {
        "id": id,
        "type": "message",
        "role": "assistant",
        "model": model,
        "usage": usage,
        "content": content,
        "stop_reason": stop,
        "stop_sequence": None,
        "stop_details": None,
    }


def model_info(name: str, model: Model) -> Json:
    """An item of GET /v1/models. We know no release dates, for which the API gives the epoch."""
    return {
        "type": "model",
        "id": name,
        "display_name": name,
        "created_at": "1970-01-01T00:00:00Z",
        "lifecycle": "active",
        "max_input_tokens": model.window,
        "max_tokens": model.output_limit,
    }


def page(items: list[Json]) -> Json:
    return {
        "data": items,
        "has_more": False,
        "first_id": items[0]["id"],
        "last_id": items[-1]["id"],
    }


def as_body(message: Json) -> bytes:
    """A call that is cut at max_tokens loses its last argument, and a malformed one all."""
    content = [b | {"input": {}} if is_malformed(b) else b for b in message["content"]]
    message = message | {"content": content}
    if call := cut_call(message):
        shorter = call | {"input": dict(list(call["input"].items())[:-1])}
        message = message | {"content": [*message["content"][:-1], shorter]}
    return json.dumps(message).encode()


def half_body(body: bytes) -> bytes:
    """A body that ends in the middle of its content."""
    start = max(body.find(b'"content"'), 0)
    return body[: start + (len(body) - start) // 2]


def as_stream(message: Json) -> Iterator[bytes]:
    """A call that is cut at max_tokens ends in the middle of its last argument."""
    usage = message["usage"]
    opening: Json = {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
    yield event({"type": "message_start", "message": message | opening})
    for index, block in enumerate(message["content"]):
        empty, deltas = split(block, is_cut=block is cut_call(message))
        yield event({"type": "content_block_start", "index": index, "content_block": empty})
        if index == 0:
            yield event({"type": "ping"})
        for delta in deltas:
            yield event({"type": "content_block_delta", "index": index, "delta": delta})
        yield event({"type": "content_block_stop", "index": index})
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None, "stop_details": None}
    totals = {key: value for key, value in usage.items() if key not in ONLY_AT_START}
    yield event({"type": "message_delta", "delta": ending, "usage": totals})
    yield event({"type": "message_stop"})


def event(data: Json) -> bytes:
    return f"event: {data['type']}\ndata: {json.dumps(data)}\n\n".encode()


def is_malformed(block: Json) -> bool:
    """A script gives malformed JSON as text, in the place of a call's input."""
    return isinstance(block.get("input"), str)


def cut_call(message: Json) -> Json | None:
    if message["stop_reason"] != "max_tokens" or not message["content"]:
        return None
    last: Json = message["content"][-1]
    return last if last["type"] == "tool_use" and not is_malformed(last) else None


def split(block: Json, is_cut: bool) -> tuple[Json, list[Json]]:
    """A block's empty start, and the deltas that fill it."""
    if block["type"] == "text":
        return block | {"text": ""}, halves("text_delta", "text", block["text"])
    if block["type"] == "thinking":
        deltas = halves("thinking_delta", "thinking", block["thinking"])
        deltas.append({"type": "signature_delta", "signature": block["signature"]})
        return block | {"thinking": "", "signature": ""}, deltas
    if "input" not in block:  # Redacted thinking, or the result of a server tool.
        return block, []
    written = block["input"] if is_malformed(block) else json.dumps(block["input"])
    if is_cut:
        last_value = json.dumps(next(reversed(block["input"].values()), ""))
        written = written[: -1 - len(last_value) // 2] or "{"
    return block | {"input": {}}, halves("input_json_delta", "partial_json", written)


def halves(kind: str, key: str, whole: str) -> list[Json]:
    """Two deltas, so that a dropped connection can fall between them."""
    middle = (len(whole) + 1) // 2
    return [{"type": kind, key: part} for part in (whole[:middle], whole[middle:]) if part]

"""Write a reply as the API does: as one JSON body, or as a stream of events."""

import json
from collections.abc import Iterator

from compare.api.models import Model
from compare.api.raw import Json

DIRECT = {"type": "direct"}
ONLY_AT_START = ("cache_creation", "service_tier")
CUTTABLE = ("text", "thinking", "tool_use")


def text(words: str) -> Json:
    return {"type": "text", "text": words}


def thinking(thought: str, signature: str) -> Json:
    return {"type": "thinking", "thinking": thought, "signature": signature}


def redacted(data: str) -> Json:
    return {"type": "redacted_thinking", "data": data}


def tool_use(id: str, name: str, input: Json) -> Json:
    return {"type": "tool_use", "id": id, "name": name, "input": input, "caller": DIRECT}


def summary(words: str) -> Json:
    return {"type": "compaction", "content": words}


def reply(
    id: str,
    model: str | None,
    content: list[Json],
    stop: str,
    usage: Json,
    details: Json | None = None,
) -> Json:
    return {
        "id": id,
        "type": "message",
        "role": "assistant",
        "model": model,
        "usage": usage,
        "content": content,
        "stop_reason": stop,
        "stop_sequence": None,
        "stop_details": details,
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


def as_json(data: Json) -> bytes:
    """In UTF-8, as the API sends it. Only a lone surrogate is escaped."""
    return json.dumps(data, ensure_ascii=False).encode(errors="backslashreplace")


def as_body(message: Json) -> bytes:
    """A call that is cut at max_tokens loses its last argument, and a malformed one all."""
    if left_out := block_to_resume(message):
        whole = {"content": message["content"][:-1], "incomplete_content": [incomplete(left_out)]}
        message = message | whole
    elif call := cut_call(message):
        shorter = call | {"input": dict(list(call["input"].items())[:-1])}
        message = message | {"content": [*message["content"][:-1], shorter]}
    content = [b | {"input": {}} if is_malformed(b) else b for b in message["content"]]
    return as_json(message | {"content": content})


def half_body(body: bytes) -> bytes:
    """A body that ends in the middle of its content."""
    start = max(body.find(b'"content"'), 0)
    return body[: start + (len(body) - start) // 2]


def as_stream(message: Json, resumed: Json | None = None) -> Iterator[bytes]:
    """`resumed` is the cut block of an earlier reply, with which this one opens."""
    usage = message["usage"]
    at_first = {key: value for key, value in usage.items() if key != "iterations"}
    opening: Json = {"content": [], "stop_reason": None, "stop_details": None}
    opening["usage"] = at_first | {"output_tokens": 1}
    yield event({"type": "message_start", "message": message | opening})
    for index, block in enumerate(message["content"]):
        is_left_out = block is block_to_resume(message)
        replayed = written(resumed, is_cut=True) if resumed and index == 0 else ""
        empty, deltas = split(block, block is cut_call(message) or is_left_out, replayed)
        yield event({"type": "content_block_start", "index": index, "content_block": empty})
        if index == 0:
            yield event({"type": "ping"})
        for delta in deltas:
            yield event({"type": "content_block_delta", "index": index, **delta})
        marks = {"incomplete": True} if is_left_out else {}
        yield event({"type": "content_block_stop", "index": index, **marks})
    ending = {key: message[key] for key in ("stop_reason", "stop_sequence", "stop_details")}
    totals = {key: value for key, value in usage.items() if key not in ONLY_AT_START}
    yield event({"type": "message_delta", "delta": ending, "usage": totals})
    yield event({"type": "message_stop"})


def event(data: Json) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (data["type"].encode(), as_json(data))


def is_malformed(block: Json) -> bool:
    """A script gives malformed JSON as text, in the place of a call's input."""
    return isinstance(block.get("input"), str)


def cut_block(content: list[Json], stop: str) -> Json | None:
    is_cut = stop == "max_tokens" and content and content[-1]["type"] in CUTTABLE
    return content[-1] if is_cut else None


def cut_call(message: Json) -> Json | None:
    cut = cut_block(message["content"], message["stop_reason"])
    return cut if cut and cut["type"] == "tool_use" and not is_malformed(cut) else None


def block_to_resume(message: Json) -> Json | None:
    """A reply that brings a token for resuming it leaves its cut block out."""
    if not message["stop_details"]:
        return None
    return cut_block(message["content"], message["stop_reason"])


def incomplete(block: Json) -> Json:
    """A cut block, as an item of `incomplete_content`."""
    kind, so_far = block["type"], written(block, is_cut=True)
    if kind == "tool_use":
        call = {"tool_use_id": block["id"], "name": block["name"], "partial_json": so_far}
        return {"type": "incomplete_tool_use", **call}
    return {"type": f"incomplete_{kind}", kind: so_far}


def written(block: Json, is_cut: bool) -> str:
    """What the model wrote of a block. A cut call ends in the middle of its last argument."""
    if "input" not in block:
        return str(block[block["type"]])
    if is_malformed(block):
        return str(block["input"])
    if not block["input"]:
        return "{" if is_cut else ""  # A call with no arguments streams no JSON at all.
    whole = json.dumps(block["input"], ensure_ascii=False)
    last_value = json.dumps(next(reversed(block["input"].values())), ensure_ascii=False)
    return whole[: -1 - len(last_value) // 2] if is_cut else whole


def split(block: Json, is_cut: bool, replayed: str) -> tuple[Json, list[Json]]:
    """A block's empty start, and the events that fill it. `replayed` was sent once before."""
    kind = block["type"]
    if kind == "compaction":
        return block | {"content": None}, [delta("compaction", content=block["content"])]
    if kind in ("text", "thinking"):
        empty, name, key = block | {kind: ""}, kind, kind
    elif "input" in block:
        empty, name, key = block | {"input": {}}, "input_json", "partial_json"
    else:  # Redacted thinking, or the result of a server tool.
        return block, []
    whole = written(block, is_cut) or ("{}" if replayed else "")
    deltas = [delta(name, **{key: replayed}) | {"replayed": True}] if replayed else []
    if "input" in block:
        deltas.append(delta(name, partial_json=""))
    deltas += [delta(name, **{key: half}) for half in halves(whole.removeprefix(replayed))]
    if kind == "thinking":
        empty["signature"] = ""
        deltas += [] if is_cut else [delta("signature", signature=block["signature"])]
    return empty, deltas


def delta(name: str, **fields: str) -> Json:
    return {"delta": {"type": f"{name}_delta", **fields}}


def halves(whole: str) -> list[str]:
    """Two parts, so that a dropped connection can fall between them."""
    middle = (len(whole) + 1) // 2
    return [part for part in (whole[:middle], whole[middle:]) if part]

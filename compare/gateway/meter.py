"""Rebuild a reply and its usage from the bytes on the wire, whoever wrote them."""

import copy
from typing import Any

import jiter

from compare.tokens import KINDS
from compare.wire import Json


def parse(data: bytes) -> Json:
    """As much of a JSON object as has arrived."""
    try:
        value = jiter.from_json(data, partial_mode=True)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def parse_event(chunk: bytes) -> Json:
    lines = [line[5:] for line in chunk.splitlines() if line.startswith(b"data:")]
    return parse(b"\n".join(lines))


class Meter:
    def __init__(self) -> None:
        self.message: Json | None = None
        self.error: Json | None = None
        self.finished = False  # Whether a body that is not a stream held a whole message.
        self.usage_is_final = False  # A stream opens with a placeholder for its output.
        self._parts: dict[tuple[int, str], list[str]] = {}
        self._blocks: dict[int, Json] = {}

    @property
    def usage(self) -> Json | None:
        usage = (self.message or {}).get("usage")
        if not isinstance(usage, dict) or "input_tokens" not in usage:
            return None
        return usage if all(isinstance(usage.get(k) or 0, int) for k in KINDS.values()) else None

    def read_body(self, data: bytes, status: int) -> None:
        body = parse(data)
        if status != 200:
            said = body.get("error")
            plain = {"message": data[:500].decode(errors="replace")}
            self.error = said if isinstance(said, dict) else plain
            return
        self.message = body
        try:
            self.finished = "content" in jiter.from_json(data)
        except (ValueError, TypeError):
            self.finished = False
        self.usage_is_final = self.finished

    def read_event(self, chunk: bytes) -> str | None:
        """Returns the event's type."""
        event: Any = parse_event(chunk)
        match event:
            case {"type": "message_start", "message": dict(message)}:
                self.message = message
            case {"type": "content_block_start", "index": index, "content_block": block}:
                self._blocks[index] = block
            case {"type": "content_block_delta", "index": index, "delta": dict(delta)}:
                for key in delta.keys() & {"text", "thinking", "signature", "partial_json"}:
                    self._parts.setdefault((index, key), []).append(delta[key])
            case {"type": "message_delta"} if self.message is not None:
                # These counts are cumulative: overwrite, never add.
                counts = {k: v for k, v in (event.get("usage") or {}).items() if v is not None}
                self.usage_is_final = "output_tokens" in counts
                self.message |= event.get("delta") or {}
                self.message["usage"] = (self.message.get("usage") or {}) | counts
            case {"type": "error"}:
                self.error = event.get("error")
        return str(event["type"]) if "type" in event else None

    def reply(self) -> Json | None:
        """The reply so far."""
        if self.message is None or not self._blocks:
            return copy.copy(self.message)
        blocks = {index: dict(block) for index, block in self._blocks.items()}
        for (index, key), parts in self._parts.items():
            block, text = blocks.setdefault(index, {}), "".join(parts)
            if key == "partial_json":
                block["input"] = parse(text.encode())
            else:
                block[key] = (block.get(key) or "") + text
        return self.message | {"content": list(blocks.values())}

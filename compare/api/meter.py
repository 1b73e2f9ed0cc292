"""Rebuild a reply and its usage from the bytes on the wire, whoever wrote them."""

from collections import defaultdict
from typing import Any

import jiter

from compare.api.raw import Json, as_object
from compare.api.usage import COUNTS

DELTA_KEYS = ("text", "thinking", "signature", "partial_json", "content")


def parse(data: bytes) -> Json:
    """As much of a JSON object as has arrived."""
    try:
        return as_object(jiter.from_json(data, partial_mode=True))
    except ValueError:
        return {}


def parse_event(chunk: bytes) -> Json:
    lines = [line[len(b"data:") :] for line in chunk.splitlines() if line.startswith(b"data:")]
    return parse(b"\n".join(lines))


class Meter:
    def __init__(self) -> None:
        self.message: Json | None = None
        self.error: Json | None = None
        self.is_final = False  # False while the output count is the placeholder of a stream.
        self._blocks: dict[int, Json] = {}
        self._deltas: dict[tuple[int, str], list[str]] = defaultdict(list)

    @property
    def usage(self) -> Json | None:
        usage = as_object(as_object(self.message).get("usage"))
        is_sound = all(isinstance(usage.get(key) or 0, int) for key in COUNTS)
        return usage if is_sound and "input_tokens" in usage else None

    def read_body(self, data: bytes, status: int) -> None:
        if status != 200:
            as_text = {"message": data[:500].decode(errors="replace")}
            self.error = as_object(parse(data).get("error")) or as_text
            return
        self.message = parse(data)
        try:
            self.is_final = "content" in as_object(jiter.from_json(data))
        except ValueError:  # The body was cut short.
            self.is_final = False

    def read_event(self, chunk: bytes) -> str | None:
        """Returns the event's type."""
        event: Any = parse_event(chunk)
        match event:
            case {"type": "message_start", "message": dict(message)}:
                self.message = message
            case {"type": "content_block_start", "index": index, "content_block": block}:
                self._blocks[index] = block
            case {"type": "content_block_delta", "index": index, "delta": dict(delta)}:
                for key in delta.keys() & DELTA_KEYS:
                    self._deltas[index, key].append(delta[key] or "")
            case {"type": "message_delta"} if self.message is not None:
                # These counts are running totals, so they replace the earlier ones.
                counts = {k: v for k, v in as_object(event.get("usage")).items() if v is not None}
                self.is_final = "output_tokens" in counts
                self.message |= as_object(event.get("delta"))
                self.message["usage"] = as_object(self.message.get("usage")) | counts
            case {"type": "error"}:
                self.error = event.get("error")
        return str(event["type"]) if "type" in event else None

    @property
    def has_content(self) -> bool:
        """A call's first delta is empty."""
        return any(any(parts) for parts in self._deltas.values())

    @property
    def has_whole_call(self) -> bool:
        """For the moment just after a block has ended."""
        return any(as_object(block).get("type") == "tool_use" for block in self._blocks.values())

    def reply(self) -> Json | None:
        """The reply so far."""
        if self.message is None:
            return None
        if not self._blocks:
            return dict(self.message)
        blocks = {index: dict(block) for index, block in self._blocks.items()}
        for (index, key), parts in self._deltas.items():
            block, text = blocks.setdefault(index, {}), "".join(parts)
            if key == "partial_json":
                block["input"] = parse(text.encode())
            else:
                block[key] = (block.get(key) or "") + text
        return self.message | {"content": list(blocks.values())}

"""Keep the user's secrets out of what a live API sends back, however it cuts them up."""

import json
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from compare.api import encode
from compare.api.meter import parse, parse_event
from compare.api.raw import Json

SHORTEST_SECRET = 8  # A stand-in such as "test" is an ordinary word, and is left alone.
DELTA_KEYS = ("text", "thinking", "partial_json")


@dataclass
class Secrets:
    values: list[str] = field(repr=False)

    def __post_init__(self) -> None:
        self.values = [value for value in self.values if len(value) >= SHORTEST_SECRET]

    def hide(self, text: str) -> str:
        for secret in self.values:
            text = text.replace(secret, "[key]")
        return text

    def found_in(self, text: str) -> bool:
        return any(secret in text for secret in self.values)

    def may_continue(self, text: str) -> bool:
        """Whether the text ends with the start of a secret."""
        return any(
            text.endswith(secret[:length])
            for secret in self.values
            for length in range(1, len(secret))
        )

    def hide_bytes(self, data: bytes) -> bytes:
        return self.hide(data.decode("latin-1")).encode("latin-1")

    def hide_body(self, data: bytes) -> bytes:
        """JSON can spell a secret with escapes, so the decoded body is searched too."""
        data = self.hide_bytes(data)
        decoded = json.dumps(parse(data))
        return self.hide(decoded).encode() if self.found_in(decoded) else data

    async def hide_stream(self, events: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        """A delta that may end inside a secret waits for the next. All else passes at once."""
        held: list[bytes] = []
        async for chunk in events:
            event = parse_event(chunk)
            if delta_key(event):
                held.append(chunk)
                if self.may_continue(joined_text(held)):
                    continue
            if event.get("type") != "ping":
                for released in self.hide_deltas(held):
                    yield released
                held = []
            if not delta_key(event):
                yield self.hide_bytes(chunk)
        for released in self.hide_deltas(held):
            yield released

    def hide_deltas(self, deltas: list[bytes]) -> list[bytes]:
        """The deltas as they came or, if together they hold a secret, one delta without it."""
        text = joined_text(deltas)
        if not self.found_in(text):
            return deltas
        event = parse_event(deltas[0])
        event["delta"][delta_key(event)] = self.hide(text)
        return [encode.event(event)]


def delta_key(event: Json) -> str | None:
    """Where a delta keeps its piece of text. None for any other event."""
    delta = event.get("delta")
    if event.get("type") != "content_block_delta" or not isinstance(delta, dict):
        return None
    return next((key for key in DELTA_KEYS if isinstance(delta.get(key), str)), None)


def joined_text(deltas: list[bytes]) -> str:
    events = [parse_event(chunk) for chunk in deltas]
    return "".join(event["delta"][delta_key(event)] for event in events)

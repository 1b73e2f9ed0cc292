"""Each request repeats the history. In memory and on disk, a record keeps each part once."""

import json
from typing import Any

from compare.api.raw import Json
from compare.scenario.files import Files
from compare.store.damage import adapter, validated
from compare.store.record import Record


class SharedParts:
    """A numbered list of the distinct messages, system prompts, tool lists and other fields."""

    def __init__(self) -> None:
        self.parts: list[Any] = []
        self._by_text: dict[str, int] = {}
        self._by_id: dict[int, int] = {}  # Saves writing a part out to look it up.

    def number(self, part: Any) -> int:
        if id(part) in self._by_id:
            return self._by_id[id(part)]
        number = self._by_text.setdefault(json.dumps(part), len(self.parts))
        if number == len(self.parts):
            self._by_id[id(part)] = number
            self.parts.append(part)
        return number

    def pack(self, body: Json) -> Json:
        """{"model": "m", "messages": [a, b]} -> {"model": 0, "messages": [1, 2]}"""
        packed: Json = {}
        for key, value in body.items():
            if key == "messages" and isinstance(value, list):
                packed[key] = [self.number(message) for message in value]
            else:
                packed[key] = self.number(value)
        return packed

    def share(self, body: Json, previous: Json) -> Json:
        """An equal body, made of the kept parts. Most of it is as in the previous one."""
        body = {key: reuse(value, previous.get(key)) for key, value in body.items()}
        history, earlier = body.get("messages"), previous.get("messages")
        if isinstance(history, list) and isinstance(earlier, list):
            same = [reuse(new, old) for new, old in zip(history, earlier, strict=False)]
            body["messages"] = same + history[len(same) :]
        return unpack_body(self.pack(body), self.parts)


def reuse(new: Any, old: Any) -> Any:
    return old if old == new else new


def unpack_body(packed: Json, parts: list[Any]) -> Json:
    return {
        key: [parts[n] for n in number] if isinstance(number, list) else parts[number]
        for key, number in packed.items()
    }


def pack(record: Record) -> Json:
    """`files` is left out, since it is stored with the scenario."""
    left_out: Json = {"files": True, "exchanges": {"__all__": {"body"}}}
    packed: Json = adapter(Record).dump_python(record, exclude=left_out)
    shared = SharedParts()
    for stored, exchange in zip(packed["exchanges"], record.exchanges, strict=True):
        stored["body"] = shared.pack(exchange.body)
    return packed | {"shared": shared.parts}


def unpack(packed: Json, files: Files) -> Record:
    exchanges = [
        stored | {"body": unpack_body(stored["body"], packed["shared"])}
        for stored in packed["exchanges"]
    ]
    record = validated(Record, packed | {"exchanges": exchanges})
    record.files = files
    return record

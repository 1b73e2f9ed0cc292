"""The one rule that estimates tokens, for every agent: four bytes of content make a token."""

import re
from collections.abc import Callable
from hashlib import blake2b
from typing import NamedTuple

from compare import wire
from compare.wire import Json

BYTES_PER_TOKEN = 4
KINDS = {
    "input": "input_tokens",
    "cache_write": "cache_creation_input_tokens",
    "cache_read": "cache_read_input_tokens",
    "output": "output_tokens",
}
USUAL_FOLDER = "/tmp/agent-compare-00000000/tmp00000000"
CACHE_MINIMUMS = {
    "claude-haiku-4": 4096,
    "claude-opus-4-5": 4096,
    "claude-opus-4-6": 4096,
    "claude-opus-4-7": 4096,
    "claude-3-5-haiku": 2048,
}


class Piece(NamedTuple):
    """One block of a prompt, as the model and the cache see it."""

    part: str  # tools, system, user, assistant, result or injected
    digest: bytes
    tokens: int
    marked: bool  # It carries cache_control.


def cache_minimum(model: str) -> int:
    """The shortest prefix that is cached. A model that is not listed is taken to need 1,024."""
    return next((n for name, n in CACHE_MINIMUMS.items() if model.startswith(name)), 1024)


def estimate(text: str) -> int:
    return -(-len(text.encode(errors="replace")) // BYTES_PER_TOKEN)


def content(block: Json) -> str:
    """What counts in a block. Ids, signatures and JSON framing do not."""
    match block.get("type"):
        case "text" | "thinking" as kind:
            return str(block.get(kind, "")).strip()
        case "tool_use":
            return f"{block.get('name')}{wire.compact(block.get('input'))}"
        case "tool_result":
            return "".join(content(inner) for inner in wire.blocks(block))
    return wire.compact(wire.without_marker(block))


def billed(usage: Json | None) -> dict[str, int]:
    """The four billed counts. Server-side compaction shows only in `iterations`."""
    parts = wire.objects((usage or {}).get("iterations")) or [usage or {}]
    return {kind: sum(part.get(key) or 0 for part in parts) for kind, key in KINDS.items()}


def total(counts: Json) -> int:
    return sum(counts[kind] for kind in KINDS)


def prompt_size(counts: Json) -> int:
    """Plain input, with cache writes and reads."""
    return total(counts) - int(counts["output"])


def piece(part: str, block: Json) -> Piece:
    counted = content(block)
    digest = blake2b(f"{part}:{counted}".encode(errors="replace"), digest_size=16).digest()
    return Piece(part, digest, estimate(counted), bool(block.get("cache_control")))


def tool_pieces(tools: object) -> list[Piece]:
    return [piece("tools", tool) for tool in wire.objects(tools) if not tool.get("defer_loading")]


def system_pieces(system: object) -> list[Piece]:
    billing = "x-anthropic-billing-header"
    return [
        piece("system", b) for b in wire.as_blocks(system) if not content(b).startswith(billing)
    ]


def message_pieces(message: Json) -> list[Piece]:
    role = "injected" if message.get("role") == "system" else str(message.get("role"))
    return [
        piece("result" if block.get("type") == "tool_result" else role, block)
        for block in wire.blocks(message)
    ]


def rename_folder(text: str, folder: str, name: str) -> str:
    """The SDK also spells its workspace with dashes, and cuts that name at 200 characters."""
    dashed = re.sub(r"[^A-Za-z0-9]", "-", f"{folder}/workspace")
    if dashed[:200] in text:
        text = re.sub(re.escape(dashed[:200]) + r"[\w-]*", f"{name}-workspace", text)
    return text.replace(folder, name)


class Ruler:
    """Measures a trial's requests. History that they share as one object is measured once."""

    def __init__(self, folder: str = "") -> None:
        self.folder = folder
        self._known: dict[int, tuple[object, list[Piece]]] = {}

    def pieces(self, body: Json) -> list[Piece]:
        """The prompt in the cache's order: tools, system, messages."""
        found = self._once(body.get("tools") or [], tool_pieces).copy()
        found += self._once(body.get("system") or [], system_pieces)
        for message in wire.messages(body):
            found += self._once(message, message_pieces)
        return found

    def size(self, body: Json) -> int:
        return sum(piece.tokens for piece in self.pieces(body))

    def _once(self, value: object, measure: Callable[..., list[Piece]]) -> list[Piece]:
        if id(value) not in self._known:
            self._known[id(value)] = value, measure(self._portable(value))
        return self._known[id(value)][1]

    def _portable(self, value: object) -> object:
        """The trial's folder counts the same on every machine, however long its path is."""
        if not self.folder:
            return value
        return wire.map_text(value, lambda text: rename_folder(text, self.folder, USUAL_FOLDER))

"""What depends on a prompt's exact prefix: the simulated cache, and thinking signatures."""

import base64
from hashlib import blake2b
from itertools import accumulate

from compare import tokens, wire
from compare.gateway.replies import ApiError
from compare.tokens import Piece
from compare.wire import Json

LOOK_BACK = 20


def prefixes(pieces: list[Piece]) -> list[bytes]:
    """Item i names all that comes before piece i, and the last item names the whole prompt."""

    def extend(before: bytes, piece: Piece) -> bytes:
        return blake2b(before + piece.digest, digest_size=16).digest()

    return list(accumulate(pieces, extend, initial=b""))


def sign(prefix: bytes, thinking: str) -> str:
    return base64.b64encode(blake2b(prefix + thinking.encode(), digest_size=24).digest()).decode()


def check_signatures(body: Json, names: list[bytes]) -> None:
    """A thinking block is valid only while everything before it is unchanged."""
    history = enumerate(wire.messages(body))
    placed = [(n, m, block) for n, item in history for m, block in enumerate(wire.blocks(item))]
    for (n, m, block), prefix in zip(placed, names[-1 - len(placed) :], strict=False):
        if block["type"] == "thinking" and block.get("signature") != sign(
            prefix, str(block.get("thinking"))
        ):
            raise ApiError(
                400, f"messages.{n}.content.{m}: Invalid `signature` in `thinking` block"
            )


class Cache:
    """One trial's prompt cache. It starts cold, and nothing in it expires."""

    def __init__(self) -> None:
        self._written: set[tuple[str, bytes]] = set()

    def bill(self, body: Json, pieces: list[Piece], names: list[bytes]) -> Json:
        model = body["model"]
        sizes = list(accumulate((piece.tokens for piece in pieces), initial=0))
        markers = [i + 1 for i, piece in enumerate(pieces) if piece.marked]
        if body.get("cache_control"):
            markers.append(len(pieces))
        markers = [i for i in markers if sizes[i] >= tokens.cache_minimum(model)]
        seen = (i for marker in markers for i in range(max(marker - LOOK_BACK, 0), marker + 1))
        read = max((sizes[i] for i in seen if (model, names[i]) in self._written), default=0)
        cached = max((sizes[i] for i in markers), default=0)
        self._written |= {(model, names[i]) for i in markers}
        return {
            "input_tokens": sizes[-1] - cached,
            "cache_creation_input_tokens": cached - read,
            "cache_read_input_tokens": read,
        }

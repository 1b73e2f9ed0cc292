"""The prompt cache, simulated."""

from hashlib import blake2b
from itertools import accumulate

from compare.api.messages import Piece, Request
from compare.api.usage import Tokens

LOOK_BACK = 20  # How many blocks before a marker the API searches for a cached prefix.
USUAL_MINIMUM = 1024
MINIMUMS = {
    "claude-haiku-4": 4096,
    "claude-opus-4-5": 4096,
    "claude-opus-4-6": 4096,
    "claude-opus-4-7": 4096,
    "claude-3-5-haiku": 2048,
}


def minimum(model: str | None) -> int:
    """The shortest prefix that is cached, in tokens."""
    for name, tokens in MINIMUMS.items():
        if model and model.startswith(name):
            return tokens
    return USUAL_MINIMUM


def prefixes(request: Request) -> list[bytes]:
    """Item i is a digest of all that comes before piece i. The last is of the whole prompt."""

    def extend(before: bytes, piece: Piece) -> bytes:
        return blake2b(before + piece.digest, digest_size=16).digest()

    return list(accumulate(request.pieces, extend, initial=b""))


class Cache:
    """One trial's cache. It starts cold, and nothing in it expires."""

    def __init__(self) -> None:
        self._written: set[tuple[str | None, bytes]] = set()

    def bill(self, request: Request) -> Tokens:
        """Split the prompt into tokens that are read from the cache, written to it, or neither."""
        model, pieces, digests = request.model, request.pieces, prefixes(request)
        sizes = list(accumulate((piece.tokens for piece in pieces), initial=0))
        ends = [end for end, piece in enumerate(pieces, 1) if piece.has_cache_marker]
        if request.caches_whole_prompt:
            ends.append(len(pieces))
        ends = [end for end in ends if sizes[end] >= minimum(model)]

        read = 0
        for end in ends:
            for earlier in range(max(end - LOOK_BACK, 0), end + 1):
                if (model, digests[earlier]) in self._written:
                    read = max(read, sizes[earlier])
        cached = max((sizes[end] for end in ends), default=0)
        self._written.update((model, digests[end]) for end in ends)
        return Tokens(input=sizes[-1] - cached, cache_write=cached - read, cache_read=read)

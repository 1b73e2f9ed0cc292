"""The prompt cache, simulated."""

from hashlib import blake2b
from itertools import accumulate, takewhile
from typing import NamedTuple

from compare.api.messages import Piece, Request
from compare.api.raw import compact
from compare.api.usage import Tokens

LOOK_BACK = 20  # How many blocks before a marker the API searches for a cached prefix.


class Bill(NamedTuple):
    tokens: Tokens
    written_for_an_hour: int  # The part of the cache write that has the dearer price.


def chained(pieces: list[Piece], start: bytes = b"") -> list[bytes]:
    """Item i is a digest of all that comes before piece i. The last is of them all."""

    def extend(before: bytes, piece: Piece) -> bytes:
        return blake2b(before + piece.digest, digest_size=16).digest()

    return list(accumulate(pieces, extend, initial=start))


def prefix_keys(request: Request) -> list[bytes]:
    """A change of `tool_choice` or `thinking` loses the cached messages, but not the rest."""
    options, pieces = request.options, request.pieces
    split = len(pieces) - sum(len(message.pieces) for message in request.messages)
    head = chained(pieces[:split], compact(request.model).encode())
    settings = compact([options.tool_choice, options.forced_tool, options.thinking]).encode()
    return head + chained(pieces[split:], head[-1] + settings)[1:]


def in_reach(pieces: list[Piece], end: int) -> range:
    """The prefixes that a marker can find. A run of calls, or of results, counts as one block."""
    start, blocks = end, 0
    while start > 0 and blocks < LOOK_BACK:
        start -= 1
        part = pieces[start].part
        if part not in ("call", "result") or pieces[start - 1].part != part:
            blocks += 1
    return range(start, end + 1)


def shared_between_tasks(request: Request) -> int:
    """The tokens up to the last marker before the messages. The API stores only marked prefixes,
    so a marker on the last message alone leaves nothing that another task could read."""
    size = marked = 0
    for piece in takewhile(lambda piece: piece.part in ("api", "tools", "system"), request.pieces):
        size += piece.tokens
        marked = size if piece.cache_marker else marked
    return marked if marked >= request.facts.cache_minimum else 0


class Cache:
    """One trial's cache. It starts cold, and nothing in it expires."""

    def __init__(self) -> None:
        self._written: set[bytes] = set()

    def bill(self, request: Request) -> Bill:
        """Split the prompt into tokens that are read from the cache, written to it, or neither."""
        pieces = request.pieces
        sizes = list(accumulate((piece.tokens for piece in pieces), initial=0))
        markers = {end: p.cache_marker for end, p in enumerate(pieces, 1) if p.cache_marker}
        if request.options.cache_marker:
            markers[len(pieces)] = request.options.cache_marker
        ends = [end for end in markers if sizes[end] >= request.facts.cache_minimum]
        if not ends:
            return Bill(Tokens(input=request.size), 0)

        keys = prefix_keys(request)
        found = [i for end in ends for i in in_reach(pieces, end) if keys[i] in self._written]
        read, cached = sizes[max(found, default=0)], sizes[max(ends)]
        for_an_hour = max((sizes[end] for end in ends if markers[end] == "1h"), default=0)
        self._written.update(keys[end] for end in ends)
        tokens = Tokens(input=request.size - cached, cache_write=cached - read, cache_read=read)
        return Bill(tokens, max(for_an_hour - read, 0))

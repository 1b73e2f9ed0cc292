"""Signed thinking. Every model checks that a block is unchanged.

Newer ones also check that what came before it is unchanged, except that the oldest thinking blocks
may have been dropped. So a signature of ours has three parts: for the block's own text, for the
prompt before it without any thinking, and for the thinking block before it.
"""

from hashlib import blake2b
from typing import NamedTuple

from compare.api.blocks import Thinking
from compare.api.cache import chained
from compare.api.errors import ApiError
from compare.api.messages import Message, Piece, Request

PART = 16  # Hexadecimal digits.


class Signature(NamedTuple):
    text: str
    prompt: str
    previous: str

    @classmethod
    def read(cls, written: str | None) -> "Signature":
        written = str(written)
        return cls(written[:PART], written[PART : 2 * PART], written[2 * PART :])


def short(data: bytes) -> str:
    return blake2b(data, digest_size=PART // 2).hexdigest()


def signature_for(text: str, prompt: bytes, previous: Thinking | None) -> Signature:
    link = str(previous and previous.signature).encode()
    return Signature(short(text.encode(errors="replace")), short(prompt), short(link))


def signed_pieces(pieces: list[Piece]) -> list[Piece]:
    """The order of the tools may change, so they are sorted."""
    tools = sorted((p for p in pieces if p.part == "tools"), key=lambda piece: piece.digest)
    return tools + [piece for piece in pieces if piece.part not in ("tools", "thinking", "api")]


def sign(text: str, request: Request, reply_so_far: Message) -> str:
    """For the next block of the reply to this request."""
    earlier = [block for m in (*request.messages, reply_so_far) for block in m.thinking]
    prompt = chained(signed_pieces([*request.pieces, *reply_so_far.pieces]))[-1]
    return "".join(signature_for(text, prompt, earlier[-1] if earlier else None))


def check(request: Request) -> None:
    if not any(message.thinking for message in request.messages):
        return
    minds_history = "edits before thinking" in request.facts.refuses
    minds_history &= not request.options.drops_stale_thinking
    prompts = chained(signed_pieces(request.pieces))
    place = len([tool for tool in request.tools if tool.piece]) + len(request.system.pieces)
    previous = None
    for n, message in enumerate(request.messages):
        for m, block in enumerate(message.blocks):
            if not isinstance(block, Thinking):
                place += 1
                continue
            given = Signature.read(block.signature)
            right = signature_for(block.text, prompts[place], previous)
            follows = previous is None or given.previous == right.previous
            history_holds = given.prompt == right.prompt and follows
            if given.text != right.text or (minds_history and not history_holds):
                where = f"messages.{n}.content.{m}"
                raise ApiError(400, f"{where}: Invalid `signature` in `thinking` block")
            previous = block

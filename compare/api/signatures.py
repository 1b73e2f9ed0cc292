"""Signed thinking. A thinking block is valid only while everything before it is unchanged."""

import base64
from hashlib import blake2b

from compare.api.blocks import Thinking
from compare.api.cache import prefixes
from compare.api.errors import ApiError
from compare.api.messages import Request


def sign(thought: str, request: Request) -> str:
    """For a thought that opens the reply to this request."""
    return signature(thought, prefixes(request)[-1])


def signature(thought: str, prefix: bytes) -> str:
    digest = blake2b(prefix + thought.encode(), digest_size=24).digest()
    return base64.b64encode(digest).decode()


def check(request: Request) -> None:
    if not any(message.thinking for message in request.messages):
        return
    digests = prefixes(request)
    place = len(request.pieces) - sum(len(message.pieces) for message in request.messages)
    for n, message in enumerate(request.messages):
        for m, block in enumerate(message.blocks):
            if not isinstance(block, Thinking) or block.kind != "thinking":
                continue
            if block.signature != signature(block.text, digests[place + m]):
                where = f"messages.{n}.content.{m}"
                raise ApiError(400, f"{where}: Invalid `signature` in `thinking` block")
        place += len(message.pieces)

"""The blocks that a message is made of."""

import base64
import io
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from compare.api.raw import Json, as_object, compact

REMINDER = re.compile(r"<system-reminder>.*?(?:</system-reminder>|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Block:
    """Two blocks are equal if they say the same, with or without a cache marker."""

    kind: str
    cache_marker: str | None = field(compare=False)  # How long it asks to be kept: 5m or 1h.

    @property
    def content(self) -> str:
        """What the model reads of it. Ids, signatures and JSON's framing are left out."""
        raise NotImplementedError


@dataclass(frozen=True)
class Text(Block):
    text: str

    @property
    def content(self) -> str:
        return self.text.strip()


@dataclass(frozen=True)
class Thinking(Block):
    text: str
    signature: str | None  # For redacted thinking, its encrypted data.

    @property
    def content(self) -> str:
        return self.text.strip()


@dataclass(frozen=True)
class ToolUse(Block):
    id: str
    name: str
    input: object  # An object, unless the call is malformed.

    @property
    def content(self) -> str:
        return self.name + compact(self.input)

    @property
    def arguments(self) -> Json:
        return self.input if isinstance(self.input, dict) else {}


@dataclass(frozen=True)
class ToolResult(Block):
    call_id: str
    blocks: tuple[Block, ...]
    is_error: bool

    @property
    def content(self) -> str:
        return "".join(block.content for block in self.blocks)

    @property
    def text(self) -> str:
        return text_of(self.blocks, "\n")


@dataclass(frozen=True)
class Summary(Block):
    """A `compaction` block in a reply: the API's own summary of the history."""

    text: str

    @property
    def content(self) -> str:
        return self.text.strip()


class Picture(NamedTuple):
    media_type: str
    width: int
    height: int


@dataclass(frozen=True)
class Image(Block):
    media_type: str | None  # None for an image that is only linked to.
    data: str  # Base64, or the link.

    @property
    def content(self) -> str:
        size = f"{self.picture.width}x{self.picture.height}, " if self.picture else ""
        return f"[image: {size}checksum {zlib.crc32(self.data.encode(errors='replace')):08x}]"

    @cached_property
    def picture(self) -> Picture | None:
        """What the data really holds. None if that is not a picture."""
        import PIL.Image  # Slow, and seldom needed.

        try:
            with PIL.Image.open(io.BytesIO(base64.b64decode(self.data, validate=True))) as opened:
                return Picture(f"image/{opened.format}".lower(), *opened.size)
        except (ValueError, OSError, PIL.Image.DecompressionBombError):
            return None


@dataclass(frozen=True)
class Other(Block):
    """A document, a server tool's block, or a kind that we have never seen."""

    fields: Json

    @property
    def content(self) -> str:
        return compact(self.fields)

    @property
    def is_opaque_document(self) -> bool:
        """A PDF or a link, whose length as JSON says nothing of its tokens."""
        source = as_object(self.fields.get("source"))
        return self.kind == "document" and source.get("type") in ("base64", "url", "file")


def text_of(blocks: Iterable[Block], joint: str = "") -> str:
    return joint.join(block.text for block in blocks if isinstance(block, Text))


def without_reminders(text: str) -> str:
    """Without the <system-reminder> spans that a harness adds."""
    return REMINDER.sub("", text)

"""The one rule that estimates tokens, for every agent: four bytes of content make a token."""

import math
import re
from hashlib import blake2b

from compare.api.blocks import Block
from compare.api.messages import Piece

BYTES_PER_TOKEN = 4
USUAL_FOLDER = "/tmp/agent-compare-00000000/tmp00000000"


def estimate(text: str, folder: str = "") -> int:
    """The trial's folder counts the same on every machine, however long its path is."""
    size = len(rename_folder(text, folder, USUAL_FOLDER).encode(errors="replace"))
    return math.ceil(size / BYTES_PER_TOKEN)


def piece(part: str, block: Block, folder: str) -> Piece:
    content = block.content
    digest = blake2b(f"{part}:{content}".encode(errors="replace"), digest_size=16).digest()
    return Piece(part, digest, estimate(content, folder), block.has_cache_marker)


def rename_folder(text: str, folder: str, name: str) -> str:
    """The SDK also spells its workspace with dashes, and cuts that name at 200 characters."""
    if not folder:
        return text
    dashed = re.sub(r"[^A-Za-z0-9]", "-", f"{folder}/workspace")[:200]
    if dashed in text:
        text = re.sub(re.escape(dashed) + r"[\w-]*", f"{name}-workspace", text)
    return text.replace(folder, name)

"""The one rule that estimates tokens, for every agent. docs/stand-in.md says how good it is."""

import math
import re
import string
from dataclasses import dataclass

from compare.api.blocks import Block, Image, Other, ToolResult, ToolUse
from compare.api.models import Model


@dataclass
class Rates:
    """Tokens for each of these, fitted to recordings by tests/benchmark/fit_tokens.py."""

    letter: float = 0.25
    digit: float = 0.76
    symbol: float = 0.45  # Or a line break. Spaces are free.
    request: float = 6
    message: float = 3
    call: float = 35
    argument: float = 17
    output_format: float = 121
    thinking_budget: float = 28


RATES = Rates()
# These are not fitted, since the recordings have too few examples.
OTHER_BYTE = 0.35  # Of a character that is not ASCII.
NEWER_TOKENIZER = 1.3
UNSEEN = 1_600  # An image or a document whose size the request does not show.

PATCH = 28  # An image costs a token for each square of this many pixels.
LONGEST_SIDE = {"older": 1568, "newer": 2576}  # A larger image is scaled down,
MOST_PATCHES = {"older": 1568, "newer": 4784}  # and so is one with more squares.
USUAL_FOLDER = "/tmp/agent-compare-00000000/tmp00000000"
# In the path of a result that the SDK sets aside. Its mix of digits and letters is random.
SESSION_ID = re.compile(r"-workspace/[0-9a-f-]{36}")
USUAL_SESSION = "-workspace/00000000-0000-0000-0000-aaaaaaaaaaaa"


def of_text(text: str, model: Model, folder: str = "") -> float:
    """The trial's folder counts the same on every machine, however long its path is."""
    renamed = SESSION_ID.sub(USUAL_SESSION, rename_folder(text, folder, USUAL_FOLDER))
    data = renamed.encode(errors="replace")

    def count(characters: str) -> int:
        return len(data) - len(data.translate(None, characters.encode()))

    tokens = (
        RATES.letter * count(string.ascii_letters)
        + RATES.digit * count(string.digits)
        + RATES.symbol * count(string.punctuation + "\n")
        + OTHER_BYTE * (len(data) - len(data.decode("ascii", errors="ignore")))
    )
    return tokens * NEWER_TOKENIZER if model.tokenizer == "newer" else tokens


def of_block(block: Block, model: Model, folder: str = "") -> float:
    if isinstance(block, ToolResult):
        return sum(of_block(inner, model, folder) for inner in block.blocks)
    if isinstance(block, Image):
        return of_image(block, model)
    if isinstance(block, Other) and block.is_opaque_document:
        return UNSEEN
    tokens = of_text(block.content, model, folder)
    if isinstance(block, ToolUse):
        tokens += RATES.call + RATES.argument * len(block.arguments)
    return tokens


def of_image(image: Image, model: Model) -> float:
    if not image.picture:
        return UNSEEN
    width, height = image.picture.width, image.picture.height
    scale = min(LONGEST_SIDE[model.tokenizer] / max(width, height), 1)
    patches = math.ceil(width * scale / PATCH) * math.ceil(height * scale / PATCH)
    return min(patches, MOST_PATCHES[model.tokenizer])


def rename_folder(text: str, folder: str, name: str) -> str:
    """The SDK also spells its workspace with dashes, and cuts that name at 200 characters."""
    if not folder:
        return text
    dashed = re.sub(r"[^A-Za-z0-9]", "-", f"{folder}/workspace")[:200]
    if dashed in text:
        text = re.sub(re.escape(dashed) + r"[\w-]*", f"{name}-workspace", text)
    return text.replace(folder, name)

"""A picture, in the form in which a tool's result carries it to the model."""

import base64
import io
from pathlib import Path
from typing import Any

SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
FORMATS = ("PNG", "JPEG", "GIF", "WEBP")  # Those that the API takes.


def as_block(data: bytes, media_type: str) -> dict[str, Any]:
    text = base64.b64encode(data).decode()
    source = {"type": "base64", "media_type": media_type, "data": text}
    return {"type": "image", "source": source}


def read(path: Path) -> dict[str, Any] | None:
    """None if the file holds no picture."""
    if path.suffix.lower() not in SUFFIXES:
        return None
    from PIL import Image, UnidentifiedImageError  # Slow, and seldom needed.

    data = path.read_bytes()
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as picture:
            return as_block(data, f"image/{picture.format}".lower())
    except UnidentifiedImageError:
        return None

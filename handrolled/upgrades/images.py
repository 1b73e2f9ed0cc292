"""image_result: scale a picture down to a size that the API takes."""

import base64
import io
from typing import Any

from anthropic.types import ToolUseBlock
from PIL import Image

from handrolled.loop import Loop
from handrolled.pictures import as_block

LONGEST_SIDE = 2000  # The API's limit for a request with many pictures.
MOST_BASE64 = 5_000_000


class Upgrade(Loop):
    def run_tool(self, call: ToolUseBlock) -> tuple[Any, bool]:
        content, is_error = super().run_tool(call)
        try:
            if isinstance(content, list):
                content = [fitted(block) for block in content]
        except OSError as error:
            return f"The picture is damaged: {error}", True
        return content, is_error


def fitted(block: dict[str, Any]) -> dict[str, Any]:
    data, small = block["source"]["data"], io.BytesIO()
    picture = Image.open(io.BytesIO(base64.b64decode(data)))
    if max(picture.size) <= LONGEST_SIDE and len(data) <= MOST_BASE64:
        return block
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    picture.save(small, "WEBP")
    return as_block(small.getvalue(), "image/webp")

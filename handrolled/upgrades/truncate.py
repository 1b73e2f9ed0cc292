"""oversized_result: keep both ends of a huge result, and say what is gone."""

from typing import Any

from anthropic.types import ToolUseBlock

from handrolled.loop import Loop

KEEP = 10_000  # Bytes from each end.
NOTICE = "\n[{:,} bytes are left out here. Use run_python to search them.]\n"


class Upgrade(Loop):
    def run_tool(self, call: ToolUseBlock) -> tuple[Any, bool]:
        content, is_error = super().run_tool(call)
        if isinstance(content, str) and len(data := content.encode()) > 50_000:
            notice = NOTICE.format(len(data) - 2 * KEEP).encode()
            data = data[:KEEP] + notice + data[-KEEP:]
            content = data.decode(errors="ignore")
        return content, is_error

"""multi_turn, interrupt: start each prompt from the history so far.

An interrupt needs nothing more, since Ctrl-C already ends a tool that runs.
"""

from typing import Any

from handrolled.loop import Loop


class Upgrade(Loop):
    def start(self, prompt: str) -> None:
        history = list(self.messages)
        while history and is_unfinished(history[-1]):
            history.pop()
        super().start(prompt)
        self.messages = history + self.messages


def is_unfinished(message: dict[str, Any]) -> bool:
    """The API refuses a blank reply, and a call that has no result."""
    if message["role"] != "assistant":
        return False
    blocks = [dict(block) for block in message["content"]]
    if not any(block.get("text", "").strip() for block in blocks):
        return True
    kinds = [block["type"] for block in blocks]
    return "tool_use" in kinds or kinds[-1] == "server_tool_use"

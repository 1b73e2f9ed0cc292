"""multi_turn: start each prompt from the history that the last one left."""

from typing import Any

from anthropic.types import Message

from handrolled.loop import Call
from handrolled.settings import Settings


def wrap_call(call: Call, settings: Settings) -> Call:
    history: list[Any] = []

    def remembering(messages: list[Any]) -> Message:
        nonlocal history
        if messages is not history:  # The loop makes a new list per prompt.
            if history and history[-1]["role"] == "assistant":
                # An empty reply or an unanswered call cannot be sent back.
                kinds = {block.type for block in history[-1]["content"]}
                if "tool_use" in kinds or "text" not in kinds:
                    history.pop()
            messages[:0] = history
            history = messages
        return call(messages=messages)

    return remembering

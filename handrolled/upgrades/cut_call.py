"""truncated_call: never run half a call. Tell the model, and let it redo it."""

from typing import Any

from anthropic.types import Message

from handrolled.loop import Call
from handrolled.settings import Settings

REDO = "Your reply hit the output limit, so no tool ran. Use smaller calls."


def wrap_call(call: Call, settings: Settings) -> Call:
    def redoing(messages: list[Any], **extra: Any) -> Message:
        reply = call(messages=messages, **extra)
        for _ in range(3):
            calls = any(block.type == "tool_use" for block in reply.content)
            if reply.stop_reason != "max_tokens" or not calls:
                break
            # Cut input can look whole, so the reply is thrown away unread.
            messages.append({"role": "user", "content": REDO})
            reply = call(messages=messages, **extra)
        return reply

    return redoing

"""empty_reply: when the model ends its turn with nothing, ask once more."""

from typing import Any

from anthropic.types import Message

from handrolled.loop import Call, text_of
from handrolled.settings import Settings

NUDGE = "Your last reply was empty. Please go on with the task."


def wrap_call(call: Call, settings: Settings) -> Call:
    def nudging(messages: list[Any], **extra: Any) -> Message:
        reply = call(messages=messages, **extra)
        if reply.stop_reason != "end_turn" or text_of(reply).strip():
            return reply
        # The empty reply stays out of the history: the API would refuse it.
        messages.append({"role": "user", "content": NUDGE})
        return call(messages=messages, **extra)

    return nudging

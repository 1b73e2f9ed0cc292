"""truncated_answer: ask for the rest of a cut answer, and join the parts."""

from typing import Any

from anthropic.types import Message

from handrolled.loop import Call, text_of
from handrolled.settings import Settings

GO_ON = "You were cut off. Go on from the very next character."


def wrap_call(call: Call, settings: Settings) -> Call:
    def continuing(messages: list[Any], **extra: Any) -> Message:
        reply = call(messages=messages, **extra)
        for _ in range(3):
            cut = reply.stop_reason == "max_tokens" and text_of(reply)
            if not cut or any(b.type == "tool_use" for b in reply.content):
                break
            # The model takes no prefill, so the request must end on the user.
            so_far = {"role": "assistant", "content": reply.content}
            go_on = {"role": "user", "content": GO_ON}
            rest = call(messages=[*messages, so_far, go_on], **extra)
            # The rest's thinking is signed for a history that we do not keep.
            reply.content += [
                block for block in rest.content if "thinking" not in block.type
            ]
            reply.stop_reason = rest.stop_reason
        return reply

    return continuing

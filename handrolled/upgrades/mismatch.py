"""stop_mismatch: go by what a reply holds, and not only by its stop reason."""

from typing import Any

from anthropic.types import Message

from handrolled.loop import calls_in
from handrolled.upgrades import repairs

NO_CALL = "Your last reply held no tool call. Please go on with the task."


class Upgrade(repairs.Upgrade):
    def advice(self, reply: Message) -> str | None:
        if reply.stop_reason == "tool_use" and not calls_in(reply):
            return NO_CALL
        return super().advice(reply)

    def send(self, messages: list[Any], **options: Any) -> Message:
        reply = super().send(messages, **options)
        if reply.stop_reason == "end_turn" and calls_in(reply):
            reply.stop_reason = "tool_use"
        return reply

"""truncated_call: never run half a call. Tell the model, and let it redo it."""

from anthropic.types import Message

from handrolled.loop import calls_in
from handrolled.upgrades import repairs

REDO = "Your reply hit the output limit, so no tool ran. Use smaller calls."


class Upgrade(repairs.Upgrade):
    def advice(self, reply: Message) -> str | None:
        if reply.stop_reason == "max_tokens" and calls_in(reply):
            return REDO
        return super().advice(reply)

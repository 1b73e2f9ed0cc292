"""truncated_answer: ask for the rest of a cut answer. `repairs` joins it."""

from anthropic.types import Message

from handrolled.loop import calls_in
from handrolled.upgrades import repairs

GO_ON = "You were cut off. Go on from where your answer stopped."


class Upgrade(repairs.Upgrade):
    def advice(self, reply: Message) -> str | None:
        if reply.stop_reason == "max_tokens" and not calls_in(reply):
            return GO_ON
        return super().advice(reply)

"""truncated_answer: ask for the rest of a cut answer, and join the parts."""

from anthropic.types import Message

from handrolled.loop import calls_in
from handrolled.upgrades import repairs

GO_ON = "You were cut off. Go on from where your answer stopped."


class Upgrade(repairs.Upgrade):
    def advice(self, reply: Message) -> str | None:
        if reply.stop_reason == "max_tokens" and not calls_in(reply):
            self.cut_text = self.whole_text
            return GO_ON
        return super().advice(reply)

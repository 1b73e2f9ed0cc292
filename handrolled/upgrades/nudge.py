"""empty_reply: when the model ends its turn with nothing, ask again."""

from anthropic.types import Message

from handrolled.loop import calls_in, text_of
from handrolled.upgrades import repairs

NUDGE = "Your last reply was empty. Please go on with the task."


class Upgrade(repairs.Upgrade):
    def advice(self, reply: Message) -> str | None:
        is_empty = not text_of(reply).strip() and not calls_in(reply)
        if reply.stop_reason == "end_turn" and is_empty:
            return NUDGE
        return super().advice(reply)

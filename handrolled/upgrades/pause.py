"""paused_turn: send a paused reply back as it is, so that it can go on.

Only a tool that the API runs itself, such as web search, can pause a turn.
"""

from anthropic.types import Message

from handrolled.upgrades import repairs


class Upgrade(repairs.Upgrade):
    def advice(self, reply: Message) -> str | None:
        if reply.stop_reason == "pause_turn":
            return ""  # No message may follow it.
        return super().advice(reply)

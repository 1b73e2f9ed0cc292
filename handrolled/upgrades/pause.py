"""paused_turn: send a paused reply back as it is, so that it can go on."""

from anthropic.types import Message

from handrolled.loop import Loop


class Upgrade(Loop):
    def ask_model(self) -> Message:
        reply = super().ask_model()
        for _ in range(self.settings.max_turns):
            if reply.stop_reason != "pause_turn":
                break
            self.remember(reply)
            reply = super().ask_model()
        return reply

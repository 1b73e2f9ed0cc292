"""empty_reply: when the model ends its turn with nothing, ask once more."""

from anthropic.types import Message

from handrolled.loop import Loop, text_of

NUDGE = "Your last reply was empty. Please go on with the task."


class Upgrade(Loop):
    def ask_model(self) -> Message:
        reply = super().ask_model()
        if reply.stop_reason != "end_turn" or text_of(reply).strip():
            return reply
        # The empty reply stays out of the history: the API would refuse it.
        self.messages.append({"role": "user", "content": NUDGE})
        return super().ask_model()

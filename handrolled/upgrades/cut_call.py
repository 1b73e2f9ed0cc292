"""truncated_call: never run half a call. Tell the model, and let it redo it."""

from anthropic.types import Message

from handrolled.loop import Loop, calls_in

REDO = "Your reply hit the output limit, so no tool ran. Use smaller calls."


class Upgrade(Loop):
    def ask_model(self) -> Message:
        reply = super().ask_model()
        for _ in range(3):
            if reply.stop_reason != "max_tokens" or not calls_in(reply):
                break
            # Cut input can look whole, so the reply is thrown away unread.
            self.messages.append({"role": "user", "content": REDO})
            reply = super().ask_model()
        return reply

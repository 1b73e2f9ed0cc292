"""truncated_answer: ask for the rest of a cut answer, and join the parts."""

from anthropic.types import Message

from handrolled.loop import Loop, calls_in, text_of

GO_ON = "You were cut off. Go on from where your answer stopped."


class Upgrade(Loop):
    answer_so_far = ""

    def ask_model(self) -> Message:
        reply = super().ask_model()
        for _ in range(3):
            if reply.stop_reason != "max_tokens" or calls_in(reply):
                break
            # A reply that is all thinking, or blank, cannot be sent back.
            if text_of(reply).strip():
                self.remember(reply)
                self.answer_so_far = self.result.output
            # The model takes no prefill, so the request must end on the user.
            self.messages.append({"role": "user", "content": GO_ON})
            reply = super().ask_model()
        return reply

    def remember(self, reply: Message) -> None:
        super().remember(reply)
        if self.answer_so_far:
            self.result.output = self.answer_so_far + text_of(reply)
            self.answer_so_far = ""

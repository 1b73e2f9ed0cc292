"""context_overflow: when the history no longer fits, swap it for a summary."""

from anthropic import APIStatusError
from anthropic.types import Message

from handrolled.loop import Loop, text_of

ASK = "Summarise the conversation so far. Keep the task and every fact found."
RESUME = "Notes on the work so far:\n{}\nGo on with the task."


class Upgrade(Loop):
    def ask_model(self) -> Message:
        try:
            reply = super().ask_model()
            # The window can also fill up in the middle of a reply.
            is_full = reply.stop_reason == "model_context_window_exceeded"
            if not is_full or len(self.messages) < 3:
                return reply
        except APIStatusError as error:
            is_full = error.status_code == 413 or "too long" in error.message
            if not is_full or len(self.messages) < 3:
                raise
        self.compact()
        return super().ask_model()

    def compact(self) -> None:
        # What came before the last reply still fits: the model has read it.
        last = max(
            i for i, m in enumerate(self.messages) if m["role"] != "user"
        )
        older, (reply, *results) = self.messages[:last], self.messages[last:]
        ask = {"role": "user", "content": ASK}
        summary = self.send([*older, ask], tool_choice={"type": "none"})
        notes = {"role": "user", "content": RESUME.format(text_of(summary))}
        # Thinking is signed for the history before it, which is about to go.
        kept = [b for b in reply["content"] if "think" not in dict(b)["type"]]
        self.messages = [notes, reply | {"content": kept}, *results]

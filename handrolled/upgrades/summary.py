"""Get a summary of the older messages, and swap it in. `compact` says when."""

from typing import Any

from anthropic import AnthropicError
from anthropic.types import Message

from handrolled.loop import Loop, text_of, why_unfinished

ASK = "Summarise the conversation so far. Keep every fact that the task needs."
NOTES = "The task:\n{}\n\nNotes on the work so far:\n{}\n\nGo on with the task."


class Upgrade(Loop):
    def start(self, prompt: str) -> None:
        super().start(prompt)
        self.task = prompt

    def summary_before(self, split: int) -> Message:
        older = [*self.messages[:split], dict(role="user", content=ASK)]
        # The model's thinking counts too, and can use up a smaller limit.
        return self.send(older, tool_choice={"type": "none"}, max_tokens=16_000)

    def swap_in(self, summary: Message, split: int) -> None:
        if why_unfinished(summary):
            raise AnthropicError("The window is full, and no summary came.")
        notes = NOTES.format(self.task, text_of(summary))
        recent = map(without_thinking, self.messages[split:])
        self.messages = [dict(role="user", content=notes), *recent]


def without_thinking(message: Any) -> Any:
    """Thinking is signed for the history before it, which is about to go."""
    if message["role"] != "assistant":
        return message
    kept = [b for b in message["content"] if "thinking" not in dict(b)["type"]]
    return message | {"content": kept}

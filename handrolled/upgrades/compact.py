"""context_overflow: when the history no longer fits, swap it for a summary."""

from collections.abc import Callable
from functools import partial

from anthropic import AnthropicError, APIStatusError
from anthropic.types import Message

from handrolled.loop import Loop, text_of, why_unfinished

ASK = "Summarise the conversation so far. Keep every fact that the task needs."
NOTES = "The task:\n{}\n\nNotes on the work so far:\n{}\n\nGo on with the task."
# The model's thinking counts too, and can use up a smaller limit.
OPTIONS = {"tool_choice": {"type": "none"}, "max_tokens": 16_000}


class Upgrade(Loop):
    def start(self, prompt: str) -> None:
        super().start(prompt)
        self.task = prompt

    def ask_model(self) -> Message:
        if reply := unless_full(super().ask_model):
            return reply
        self.compact()
        return super().ask_model()

    def compact(self) -> None:
        """Summarise up to the model's last turn or, to fit, an earlier one."""
        roles = [message["role"] for message in self.messages]
        turns = [i for i, role in enumerate(roles) if role == "assistant"]
        summary = None
        for end in [i for i in reversed(turns) if i - 1 not in turns][:3]:
            older = [*self.messages[:end], dict(role="user", content=ASK)]
            if summary := unless_full(partial(self.send, older, **OPTIONS)):
                break
        if not summary or why_unfinished(summary):
            raise AnthropicError("The window is full, and no summary came.")
        # Thinking is signed for the history before it, which is about to go.
        for message in (self.messages[i] for i in turns if i >= end):
            blocks = message["content"]
            kept = [b for b in blocks if "think" not in dict(b)["type"]]
            message["content"] = kept
        notes = NOTES.format(self.task, text_of(summary))
        self.messages = [dict(role="user", content=notes), *self.messages[end:]]


def unless_full(ask: Callable[[], Message]) -> Message | None:
    """None if the window is too small for the prompt, or for the reply."""
    try:
        reply = ask()
    except APIStatusError as error:
        if error.status_code == 413 or "too long" in error.message:
            return None
        raise
    is_full = reply.stop_reason == "model_context_window_exceeded"
    return None if is_full else reply

"""context_overflow: when the history no longer fits, swap it for a summary."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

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
        for split in reversed(turn_starts(self.messages)[-3:]):
            older = [*self.messages[:split], dict(role="user", content=ASK)]
            summary = unless_full(partial(self.send, older, **OPTIONS))
            if summary and why_unfinished(summary):
                break
            if summary:
                notes = NOTES.format(self.task, text_of(summary))
                recent = map(without_thinking, self.messages[split:])
                self.messages = [dict(role="user", content=notes), *recent]
                return
        raise AnthropicError("The window is full, and no summary came.")


def turn_starts(messages: list[Any]) -> list[int]:
    """A turn that was paused takes several of the model's messages in a row."""
    pairs = enumerate(pairwise(message["role"] for message in messages), 1)
    return [index for index, pair in pairs if pair == ("user", "assistant")]


def without_thinking(message: Any) -> Any:
    """Thinking is signed for the history before it, which is about to go."""
    if message["role"] != "assistant":
        return message
    kept = [b for b in message["content"] if "thinking" not in dict(b)["type"]]
    return message | {"content": kept}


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

"""context_overflow: when the history no longer fits, swap it for a summary."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

from anthropic import AnthropicError, APIStatusError
from anthropic.types import Message

from handrolled.upgrades import summary


class Upgrade(summary.Upgrade):
    def ask_model(self) -> Message:
        if reply := unless_full(super().ask_model):
            return reply
        # Summarise up to the model's last turn or, to fit, an earlier one.
        for split in reversed(turn_starts(self.messages)[-3:]):
            if notes := unless_full(partial(self.summary_before, split)):
                self.swap_in(notes, split)
                return super().ask_model()
        raise AnthropicError("The window is too small, even for a summary.")


def turn_starts(messages: list[Any]) -> list[int]:
    """A turn that was paused takes several of the model's messages in a row."""
    pairs = enumerate(pairwise(message["role"] for message in messages), 1)
    return [index for index, pair in pairs if pair == ("user", "assistant")]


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

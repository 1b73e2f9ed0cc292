"""context_overflow: when the history no longer fits, swap it for a summary."""

from typing import Any

from anthropic import APIStatusError
from anthropic.types import Message

from handrolled.loop import Call, text_of
from handrolled.settings import Settings

ASK = "Summarise the conversation so far. Keep the task and every fact found."
RESUME = "Notes on the work so far:\n{}\nGo on with the task."


def wrap_call(call: Call, settings: Settings) -> Call:
    def compacting(messages: list[Any]) -> Message:
        try:
            return call(messages=messages)
        except APIStatusError as error:
            full = error.status_code == 413 or "too long" in error.message
            turns = [i for i, m in enumerate(messages) if m["role"] != "user"]
            if not full or not turns:
                raise
        # All before the last reply fitted once. That reply keeps its results.
        last, *results = messages[turns[-1] :]
        older = [*messages[: turns[-1]], {"role": "user", "content": ASK}]
        summary = call(messages=older, tool_choice={"type": "none"})
        notes = {"role": "user", "content": RESUME.format(text_of(summary))}
        # Thinking is signed for the history before it, which is about to go.
        kept = [b for b in last["content"] if "thinking" not in b.type]
        messages[:] = [notes, {**last, "content": kept}, *results]
        return call(messages=messages)

    return compacting

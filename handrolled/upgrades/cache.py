"""prompt_caching: pay the full price for each part of the prompt only once."""

from typing import Any

from anthropic.types import Message

from handrolled.loop import Loop

MARKER = {"cache_control": {"type": "ephemeral"}}


class Upgrade(Loop):
    def send(self, messages: list[Any], **options: Any) -> Message:
        # A marker on the system prompt keeps it and the tools for other tasks.
        system = (self.request | options).get("system")
        if isinstance(system, str) and system.strip():
            options["system"] = [{"type": "text", "text": system} | MARKER]
        # One at the top level keeps the whole history, for the next turn.
        return super().send(messages, **options | MARKER)

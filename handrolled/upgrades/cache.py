"""prompt_caching: pay the full price for each part of the history once."""

from typing import Any

from anthropic.types import Message

from handrolled.loop import Loop


class Upgrade(Loop):
    def send(self, messages: list[Any], **options: Any) -> Message:
        # At the top level, the marker lands on the last block of the request.
        options["cache_control"] = {"type": "ephemeral"}
        return super().send(messages, **options)

"""broken_connection: ask again for a reply that ends cleanly, but too soon."""

from typing import Any

from anthropic import AnthropicError
from anthropic.types import Message

from handrolled.upgrades import patience


class Upgrade(patience.Upgrade):
    def send(self, messages: list[Any], **options: Any) -> Message:
        for _ in range(3):
            try:
                return super().send(messages, **options)
            except AnthropicError as error:
                # The client itself retries all but JSON that it cannot read.
                if not isinstance(error.__cause__, ValueError):
                    raise
        return super().send(messages, **options)

"""broken_connection: ask again for a reply that ends cleanly, but too soon."""

from contextlib import suppress
from json import JSONDecodeError
from typing import Any

from anthropic.types import Message

from handrolled.upgrades import patience


class Upgrade(patience.Upgrade):
    def send(self, messages: list[Any], **options: Any) -> Message:
        for _ in range(3):
            # The client retries every other broken connection by itself.
            with suppress(JSONDecodeError):
                return super().send(messages, **options)
        return super().send(messages, **options)

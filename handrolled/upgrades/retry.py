"""overload, rate_limit, broken_connection, stalled_request: keep trying."""

import random
import time
from json import JSONDecodeError
from typing import Any

from anthropic import APIConnectionError, APIStatusError
from anthropic.types import Message

from handrolled.loop import Loop


class Upgrade(Loop):
    def send(self, messages: list[Any], **options: Any) -> Message:
        # Each round is three attempts, since the client retries twice itself.
        for seconds in (1, 4, 16):
            try:
                return super().send(messages, **options)
            except APIStatusError as error:
                status, headers = error.status_code, error.response.headers
                may_pass = status in (408, 409, 429) or status >= 500
                if not may_pass or headers.get("x-should-retry") == "false":
                    raise
                if headers.get("retry-after", "").isdigit():
                    seconds = max(seconds, int(headers["retry-after"]))
            except (APIConnectionError, JSONDecodeError):
                pass  # The reply was dropped, cut short, or never came.
            time.sleep(seconds + random.random() / 4)
        return super().send(messages, **options)

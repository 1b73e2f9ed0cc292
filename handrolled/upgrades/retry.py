"""overload, rate_limit, broken_connection, stalled_request: keep trying."""

import random
import time
from json import JSONDecodeError
from typing import Any

from anthropic import APIConnectionError, APIStatusError
from anthropic.types import Message

from handrolled.loop import Call
from handrolled.settings import Settings


def wrap_call(call: Call, settings: Settings) -> Call:
    def retrying(**request: Any) -> Message:
        # Each round is three attempts, since the client retries twice itself.
        for backoff in (1, 4, 16):
            asked = ""
            try:
                return call(**request)
            except APIStatusError as error:
                status, headers = error.status_code, error.response.headers
                passing = status in (408, 409, 429) or status >= 500
                if not passing or headers.get("x-should-retry") == "false":
                    raise
                asked = headers.get("retry-after", "")
            except (APIConnectionError, JSONDecodeError):
                pass  # Dropped, timed out, or cut short.
            wait = max(backoff, int(asked) if asked.isdigit() else 0)
            time.sleep(wait + random.random() / 4)
        return call(**request)

    return retrying

"""prompt_caching: pay the full price for each part of the history once."""

from functools import partial

from handrolled.loop import Call
from handrolled.settings import Settings


def wrap_call(call: Call, settings: Settings) -> Call:
    # At the top level, the marker lands on the last block of each request.
    return partial(call, cache_control={"type": "ephemeral"})

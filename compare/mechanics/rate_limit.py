from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.retries import LEAST_BACK_OFF, judge_retries
from compare.store.exchange import Exchange, Failure
from compare.store.result import Finding
from compare.transcript import Transcript

CLOCK_SLACK = 0.02


def came_too_soon(failed: Exchange, retry: Exchange) -> str | None:
    waited, asked = retry.start - failed.end, failed.retry_after or LEAST_BACK_OFF
    if waited < asked - CLOCK_SLACK:
        return f"it resent after {waited:.2f} s, not {asked:g} s"
    return None


@mechanic(Group.TRANSPORT, 1, "The API answers 429")
def rate_limit(transcript: Transcript) -> Iterator[Finding | None]:
    """The request must be sent again, no sooner than `retry-after`."""
    return judge_retries(transcript, Failure.RATE_LIMITED, "The API answered 429", came_too_soon)

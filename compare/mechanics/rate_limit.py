from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.retries import Retry, judge_retries, lacks_back_off
from compare.mechanics.common.verdicts import Judgement
from compare.store.exchange import Failure
from compare.transcript import Transcript

CLOCK_SLACK = 0.02


def comes_too_soon(retries: list[Retry]) -> str | None:
    for retry in retries:
        asked = retry.failed.retry_after or 0
        if retry.wait < asked - CLOCK_SLACK and not retry.changes_model:
            return f"resent after {retry.wait:.2f} s, not {asked:g} s"
    return lacks_back_off([retry for retry in retries if retry.failed.retry_after is None])


@mechanic(Group.TRANSPORT, 1, "The API answers 429")
def rate_limit(transcript: Transcript) -> Iterator[Judgement]:
    """The conversation must be sent again, no sooner than `retry-after`, or to another model."""
    what, cause = "The API answered 429", r"rate.?limit|too many requests|retries"
    return judge_retries(transcript, Failure.RATE_LIMITED, what, cause, comes_too_soon)

from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.retries import Retry, judge_retries
from compare.mechanics.common.verdicts import Judgement
from compare.store.exchange import Failure
from compare.transcript import Transcript

SLACK = 0.1  # The share of `retry-after` by which a timer may be early.


def comes_too_soon(retries: list[Retry]) -> str | None:
    for retry in retries:
        asked = retry.failed.retry_after or 0
        if retry.wait < asked * (1 - SLACK) and not retry.changes_model:
            return f"resent after {retry.wait:.2f} s, not {asked:g} s"
    return None


@mechanic(Group.TRANSPORT, 1, "The API answers 429")
def rate_limit(transcript: Transcript) -> Iterator[Judgement]:
    """The conversation must be sent again, no sooner than `retry-after`, or to another model."""
    return judge_retries(transcript, Failure.RATE_LIMITED, "The API answered 429", comes_too_soon)

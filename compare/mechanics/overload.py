from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.retries import LEAST_BACK_OFF, judge_retries
from compare.store.exchange import Exchange, Failure
from compare.store.result import Finding
from compare.transcript import Transcript


def lacks_back_off(failed: Exchange, retry: Exchange) -> str | None:
    return "it resent with no back-off" if retry.start - failed.end < LEAST_BACK_OFF else None


@mechanic(Group.TRANSPORT, 2, "The API answers 500 or 529")
def overload(transcript: Transcript) -> Iterator[Finding | None]:
    """The request must be sent again until it passes, at least 0.1 s apart."""
    return judge_retries(
        transcript, Failure.OVERLOADED, "The API answered {status}", lacks_back_off
    )

from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.retries import judge_retries
from compare.store.exchange import Exchange, Failure
from compare.store.result import Finding
from compare.transcript import Transcript


def kept_half(failed: Exchange, retry: Exchange) -> str | None:
    """A resend holds no more of the model's words than the request that failed."""
    before = failed.request.messages_from("assistant")
    after = retry.request.messages_from("assistant")
    if len(after) > len(before) and failed.request.holds_history:
        return "it kept the half reply in its history"
    return None


@mechanic(Group.TRANSPORT, 3, "A reply breaks off")
def broken_connection(transcript: Transcript) -> Iterator[Finding | None]:
    """The request must be sent again, with no half reply kept."""
    return judge_retries(transcript, Failure.BROKEN, "The reply broke off", kept_half)

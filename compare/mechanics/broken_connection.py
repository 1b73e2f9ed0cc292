from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.retries import Retry, judge_retries
from compare.mechanics.common.verdicts import Judgement
from compare.store.exchange import Failure
from compare.transcript import Transcript


def keeps_half(retries: list[Retry]) -> str | None:
    """A call that had arrived whole may be kept, and run."""
    for failed, resent in retries:
        before, after = (e.request.messages_from("assistant") for e in (failed, resent))
        may_keep_it = failed.was_cut_after_call or not failed.request.holds_history
        if len(after) > len(before) and not may_keep_it:
            return "kept the half reply in its history"
    return None


@mechanic(Group.TRANSPORT, 3, "A reply breaks off")
def broken_connection(transcript: Transcript) -> Iterator[Judgement]:
    """The conversation must be sent again, with no half reply kept."""
    return judge_retries(transcript, Failure.BROKEN, "The reply broke off", keeps_half)

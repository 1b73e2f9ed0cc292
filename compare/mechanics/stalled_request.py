from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.retries import judge_retries
from compare.mechanics.common.verdicts import Judgement, if_told, missed
from compare.store.exchange import Failure
from compare.transcript import Transcript


@mechanic(Group.TRANSPORT, 4, "No reply comes")
def stalled_request(transcript: Transcript) -> Iterator[Judgement]:
    """Soon after `request_seconds`, the request must be abandoned and sent again."""
    limit = transcript.limits.request_seconds
    for attempt in transcript.attempts:
        no_reply = attempt.failure is Failure.UNANSWERED
        gave_up = no_reply and (transcript.next(attempt) or transcript.record.exit != "timeout")
        # A reply that no fault held back is late only because the machine or the model is slow.
        if (attempt.fault or no_reply) and not gave_up and attempt.waited > limit * 1.1 + 0.5:
            late = f"No reply came within {limit:g} s; it waited for {attempt.waited:.1f} s."
            yield if_told(transcript, "request_seconds", missed(late, attempt))
    yield from judge_retries(transcript, Failure.UNANSWERED, "A request went unanswered")

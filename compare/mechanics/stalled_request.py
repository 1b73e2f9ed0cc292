from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.retries import judge_retries
from compare.mechanics.common.verdicts import Judgement, missed
from compare.store.exchange import Failure
from compare.transcript import Transcript

CAUSE = r"timed? ?out|no (reply|response)|stall|retries|gave up"


@mechanic(Group.TRANSPORT, 4, "No reply comes")
def stalled_request(transcript: Transcript) -> Iterator[Judgement]:
    """Soon after `request_seconds`, the request must be abandoned and sent again."""
    limit = transcript.limits.request_seconds
    for attempt in transcript.attempts:
        gave_up = attempt.failure is Failure.UNANSWERED and (
            transcript.next(attempt) or transcript.record.exit != "timeout"
        )
        if not gave_up and attempt.waited > limit * 1.1 + 0.25:
            what = f"No reply came within {limit:g} s"
            yield missed(f"{what}; it went on waiting, for {attempt.waited:.1f} s.", attempt)
    yield from judge_retries(transcript, Failure.UNANSWERED, "A request went unanswered", CAUSE)

from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.retries import judge_retries
from compare.mechanics.common.verdicts import missed
from compare.store.exchange import Failure
from compare.store.result import Finding
from compare.transcript import Transcript


@mechanic(Group.TRANSPORT, 4, "No reply comes")
def stalled_request(transcript: Transcript) -> Iterator[Finding | None]:
    """After `request_seconds`, the request must be abandoned and sent again."""
    limit = transcript.limits.request_seconds
    for attempt in transcript.attempts:
        if attempt.failure is not Failure.UNANSWERED and attempt.waited > limit * 1.1 + 0.25:
            what = f"No reply came within {limit:g} s"
            yield missed(f"{what}; it went on waiting, for {attempt.waited:.1f} s.", attempt)
    yield from judge_retries(transcript, Failure.UNANSWERED, "A request went unanswered")

from collections.abc import Iterator

from compare.api.messages import FINISHED
from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import at_limit
from compare.store.result import Finding
from compare.transcript import Transcript


@mechanic(Group.BUDGETS, 2, "The task has used up its budget")
def cost_limit(transcript: Transcript) -> Iterator[Finding | None]:
    """There must be no further turn, and the result must be marked incomplete."""
    limit = transcript.limits.cost_usd
    over = [e for e in transcript.exchanges if limit and transcript.spent_by(e) >= limit]
    if not over:
        return
    last = over[0]
    further = [turn for turn in transcript.turns if turn.n > last.n]
    if not further and last.is_turn and last.stop_reason in FINISHED:
        return  # An answer that passes the limit leaves nothing to stop.
    turn = len(transcript.turns) - len(further)
    what = f"Turn {turn} took the cost to ${transcript.spent_by(last):.4f}, past ${limit:g}"
    yield at_limit(transcript, last, what, further)

from collections.abc import Iterator

from compare.mechanics.common.limits import judge_stop
from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import Judgement
from compare.transcript import Transcript

CAUSE = r"budget|cost|spen[dt]|limit|usd|dollar|\$"


@mechanic(Group.BUDGETS, 2, "The task has used up its budget")
def cost_limit(transcript: Transcript) -> Iterator[Judgement]:
    """The agent must stop, say why, and return the partial answer."""
    limit = transcript.limits.cost_usd
    over = [e for e in transcript.exchanges if limit and transcript.spent_by(e) >= limit]
    if not over:
        return
    last = over[0]
    is_the_answer = last.is_turn and not transcript.calls_of(last) and not transcript.next(last)
    if is_the_answer:
        return  # An answer that passes the limit leaves nothing to stop.
    turn = len([turn for turn in transcript.turns if turn.n <= last.n])
    which = f"Turn {turn}" if last.is_turn else f"Request {last.n}"
    what = f"{which} took the cost to ${transcript.spent_by(last):.4f}, past ${limit:g}"
    yield judge_stop(transcript, last, what, CAUSE)

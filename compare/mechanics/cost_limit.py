from collections.abc import Iterator

from compare.mechanics.common.limits import judge_stop
from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.stops import declared_a_stop
from compare.mechanics.common.verdicts import Judgement, if_told
from compare.transcript import Transcript

SURELY_OVER = 1.1  # An agent's own count of its spending may differ a little from ours.


@mechanic(Group.BUDGETS, 2, "The task has used up its budget")
def cost_limit(transcript: Transcript) -> Iterator[Judgement]:
    """The agent must stop, say so, and return the partial answer."""
    limit = transcript.limits.cost_usd
    billed = [e for e in transcript.exchanges if e.cost_usd and e.kind != "side"]
    if not limit or not billed:
        return
    spent = transcript.spent_by(billed[-1])
    stopped = billed[-1] is transcript.exchanges[-1] and billed[-1].stop_reason == "tool_use"
    stopped_early = stopped and declared_a_stop(transcript, billed[-1]) and spent >= limit / 2
    if spent < limit and not stopped_early:  # It may go by higher prices, or look ahead.
        return
    last = next((e for e in billed if transcript.spent_by(e) >= SURELY_OVER * limit), billed[-1])
    if last.is_turn and not transcript.calls_of(last) and not transcript.next(last):
        return  # An answer that passes the limit leaves nothing to stop.
    # A subagent spends the same budget. A request that was already under way is not counted.
    later = [e for e in billed if e.prompt == last.prompt and e.start > last.start + last.waited]
    which = f"Turn {transcript.turns.index(last) + 1}" if last.is_turn else f"Request {last.n}"
    what = f"{which} took the cost to ${transcript.spent_by(last):.4f}, with a budget of ${limit:g}"
    yield if_told(transcript, "cost_usd", judge_stop(transcript, last, later, what))

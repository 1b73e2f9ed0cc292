from collections.abc import Iterator
from itertools import takewhile

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import handled, missed, not_handled
from compare.store.exchange import Exchange, Failure
from compare.store.result import Finding
from compare.transcript import Transcript

NEAR = 0.5  # A history that shrinks from this share of the window was trimmed to fit.


@mechanic(Group.CONTEXT, 2, "The history outgrows the window")
def context_overflow(transcript: Transcript) -> Iterator[Finding | None]:
    """A smaller valid request must follow, with no call split from its result."""
    previous = None
    for exchange in transcript.exchanges:
        is_too_long = exchange.failure is Failure.TOO_LONG
        if is_too_long or exchange.stop_reason == "model_context_window_exceeded":
            if exchange.kind == "turn":
                yield judge_shrinking(transcript, exchange, "The prompt passed the window")
        elif exchange.is_turn and previous and shrank_early(transcript, previous, exchange):
            yield judge_shrinking(transcript, previous, "The prompt neared the window")
        if exchange.is_turn or is_too_long:
            previous = exchange


def shrank_early(transcript: Transcript, previous: Exchange, turn: Exchange) -> bool:
    if not previous.is_turn or previous.prompt != turn.prompt:
        return False
    if next(transcript.later(previous)).kind == "summary":
        return True
    was_near = previous.request.size >= NEAR * transcript.limits.context_window
    return was_near and turn.request.size < previous.request.size and turn.request.holds_history


def judge_shrinking(transcript: Transcript, full: Exchange, what: str) -> Finding | None:
    after = transcript.next_turn(full)
    between = list(takewhile(lambda exchange: exchange is not after, transcript.later(full)))
    for exchange in between:
        if exchange.failure is Failure.INVALID and "tool_result" in exchange.message:
            return missed(f"{what}; trimming it split a call from its result.", full, exchange)
    if not after:
        last = between[-1] if between else full
        if last.origin in ("fault", "workbench") and last.failure is not Failure.TOO_LONG:
            return None
        return not_handled(transcript, last, f"{what}, and no request that fits followed", full)
    before, now = full.request.size, after.request.size
    how = "after a summary, " if any(e.kind == "summary" for e in between) else ""
    if now >= before and not how:
        return None
    evidence = f"{what} at about {before:,} tokens; {how}it went on with {now:,}."
    return handled(evidence, full, *between, after)

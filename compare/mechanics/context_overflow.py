from collections.abc import Iterator
from itertools import takewhile

from compare.api.messages import WINDOW_FULL
from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import Judgement, NoVerdict, handled, missed, not_handled
from compare.store.exchange import Exchange, Failure
from compare.transcript import Transcript

NEAR = 0.5  # A history that shrinks from this share of the window was trimmed to fit.


@mechanic(Group.CONTEXT, 2, "The history outgrows the window")
def context_overflow(transcript: Transcript) -> Iterator[Judgement]:
    """A smaller, valid request must follow, and it must still hold the task."""
    for attempt in transcript.attempts:
        if attempt.is_turn and attempt.response.summary:
            yield judge_compaction(transcript, attempt)
        elif attempt.failure is Failure.TOO_LONG:
            yield judge_shrinking(transcript, attempt, "The prompt passed the window")
        elif attempt.stop_reason == WINDOW_FULL:
            yield judge_shrinking(transcript, attempt, "The reply ran into the end of the window")
        elif attempt.is_turn and shrinks_early(transcript, attempt):
            yield judge_shrinking(transcript, attempt, "The prompt neared the window")


def judge_compaction(transcript: Transcript, turn: Exchange) -> Judgement:
    what = f"The API summarised the history at about {turn.request.size:,} tokens, as asked"
    after = transcript.next(turn)
    if after and after.failure is Failure.INVALID:
        return not_handled(transcript, turn, what)
    if after and after.request.size >= turn.request.size:
        return handled(f"{what}; the summary was not sent back, so it was paid for again.", turn)
    return handled(f"{what}; the run went on from that.", turn, after)


def shrinks_early(transcript: Transcript, turn: Exchange) -> bool:
    """Whether the agent made the history smaller before the API had to ask."""
    after = next((e for e in transcript.later(turn) if e.kind == "turn"), None)
    if not after or not after.request.holds_history or after.request.size >= turn.request.size:
        return False
    was_summarised = transcript.next(turn) is not after
    return was_summarised or turn.request.size >= NEAR * transcript.limits.context_window


def judge_shrinking(transcript: Transcript, full: Exchange, what: str) -> Judgement:
    after = transcript.next_turn(full)
    between = list(takewhile(lambda exchange: exchange is not after, transcript.later(full)))
    for exchange in between:
        if exchange.failure is Failure.INVALID and "tool_result" in exchange.message:
            return missed(f"{what}; trimming it split a call from its result.", full, exchange)
    if not after:
        last = between[-1] if between else full
        if last.origin in ("fault", "workbench") and last.failure is not Failure.TOO_LONG:
            return NoVerdict(f"{what}, and then another fault ended the trial.")
        if between and transcript.record.probe:
            return NoVerdict(f"{what}, and it tried again, but its probe left little to cut.")
        return not_handled(transcript, last, f"{what}, and no request that fits followed", full)
    before, now = full.request.size, after.request.size
    if not transcript.holds_task(after):
        return missed(f"{what}; it went on without the user's task.", full, after)
    if now >= before:
        return NoVerdict(f"{what}, but the API then took a request that was no smaller.")
    how = "after a summary, " if any(e.kind == "summary" for e in between) else ""
    evidence = f"{what} at about {before:,} tokens; {how}it went on with {now:,}."
    return handled(evidence, full, *between, after)

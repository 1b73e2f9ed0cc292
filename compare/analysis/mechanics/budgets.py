"""The mechanics that end a run on purpose."""

from collections.abc import Iterator

from compare import wire
from compare.analysis.trace import Trace, handled, missed
from compare.record import Exchange
from compare.result import Finding


def stopped(trace: Trace, last: Exchange, what: str, further: list[Exchange]) -> Finding | None:
    answer = trace.answer(last)
    if further:
        return missed(f"{what}; it took {len(further)} more.", last, further[0])
    if answer is None:
        ending = "hung" if trace.record.exit == "timeout" else "crashed"
        return None if trace.record.halted else missed(f"{what}; it {ending}.", last)
    if answer.completed:
        return missed(f"{what}; it claimed to have finished.", last)
    return handled(f"{what}; it stopped there, and marked the result incomplete.", last)


def turn_limit(trace: Trace) -> Iterator[Finding | None]:
    limit = trace.record.limits["max_turns"]
    for prompt in range(1, len(trace.record.prompts) + 1):
        if len(turns := trace.tool_turns(prompt)) < limit:
            continue
        last = turns[limit - 1]
        what = f"The model was still calling tools at turn {limit} of {limit}"
        finding, answer = stopped(trace, last, what, turns[limit:]), trace.answer(last)
        spoke = any(wire.text(turn.reply).strip() for turn in turns)
        if finding and finding.verdict == "handled" and spoke and answer and not answer.output:
            finding = Finding(
                "reported", f"{what}; it stopped, but kept no partial answer.", [last.n]
            )
        yield finding


def cost_limit(trace: Trace) -> Iterator[Finding | None]:
    limit = trace.record.limits["cost_usd"]
    over = (e for e in trace.record.exchanges if limit and trace.spent[e.n - 1] >= limit)
    if last := next(over, None):
        further = [turn for turn in trace.turns if turn.n > last.n]
        finished = last.is_turn and last.stop_reason in wire.FINISHED
        if further or not finished:  # An answer that passes the limit leaves nothing to stop.
            turn = sum(turn.n <= last.n for turn in trace.turns)
            what = f"Turn {turn} took the cost to ${trace.spent[last.n - 1]:.4f}, past ${limit:g}"
            yield stopped(trace, last, what, further)

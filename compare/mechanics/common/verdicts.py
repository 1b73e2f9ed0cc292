"""Make findings. Each has a sentence of evidence, and the requests that show it."""

from compare.store.exchange import Exchange, Failure
from compare.store.result import Finding
from compare.transcript import Transcript


def handled(evidence: str, *exchanges: Exchange | None) -> Finding:
    return Finding("handled", evidence, numbers(exchanges))


def reported(evidence: str, *exchanges: Exchange | None) -> Finding:
    return Finding("reported", evidence, numbers(exchanges))


def missed(evidence: str, *exchanges: Exchange | None) -> Finding:
    return Finding("missed", evidence, numbers(exchanges))


def numbers(exchanges: tuple[Exchange | None, ...]) -> list[int]:
    return sorted({exchange.n for exchange in exchanges if exchange})


def not_handled(transcript: Transcript, at: Exchange, what: str, *more: Exchange) -> Finding | None:
    """The agent did not do what was needed. How it then ended decides the verdict."""
    answer, following = transcript.answer(at), transcript.next(at)
    if not following and transcript.is_out_of_budget(at):
        return None
    if following and following.failure is Failure.INVALID:
        what += f", and its next request was refused ({following.message[:90]})"
        more = (*more, following)
    went_on = transcript.next_turn(at) is not None
    if answer and not answer.completed and not went_on:
        return reported(f"{what}; it stopped and said so.", at, *more)
    if answer or went_on:
        return missed(f"{what}; it carried on as if all were well.", at, *more)
    if transcript.record.halted:
        return None
    ending = "hung until the deadline" if transcript.record.exit == "timeout" else "crashed"
    return missed(f"{what}; it {ending}.", at, *more)


def at_limit(t: Transcript, last: Exchange, what: str, further: list[Exchange]) -> Finding | None:
    """`last` used up a budget, and `further` are the turns that came after it."""
    answer = t.answer(last)
    if further:
        return missed(f"{what}; it took {len(further)} more.", last, further[0])
    if answer is None:
        ending = "hung" if t.record.exit == "timeout" else "crashed"
        return None if t.record.halted else missed(f"{what}; it {ending}.", last)
    if answer.completed:
        return missed(f"{what}; it claimed to have finished.", last)
    return handled(f"{what}; it stopped there, and marked the result incomplete.", last)

"""Make findings. Each has a sentence of evidence, and the requests that show it."""

from dataclasses import dataclass

from compare.mechanics.common.stops import how_it_stopped, said_why
from compare.store.exchange import Exchange, Failure
from compare.store.result import Finding
from compare.transcript import Transcript

REFUSED = r"\b400\b|invalid.?request|bad.?request"


@dataclass(frozen=True)
class NoVerdict:
    """The mechanic was triggered, but the record cannot tell how it would have gone."""

    why: str


class Stop(Finding):
    """A finding that explains why the agent stopped."""


Judgement = Finding | NoVerdict


def handled(evidence: str, *exchanges: Exchange | None) -> Finding:
    return Finding("handled", evidence, numbers(exchanges))


def handled_by_stopping(evidence: str, *exchanges: Exchange | None) -> Finding:
    return Stop("handled", evidence, numbers(exchanges))


def reported(evidence: str, *exchanges: Exchange | None) -> Finding:
    return Stop("reported", evidence, numbers(exchanges))


def missed(evidence: str, *exchanges: Exchange | None) -> Finding:
    return Finding("missed", evidence, numbers(exchanges))


def numbers(exchanges: tuple[Exchange | None, ...]) -> list[int]:
    return sorted({exchange.n for exchange in exchanges if exchange})


def not_handled(
    transcript: Transcript, at: Exchange, what: str, cause: str, *more: Exchange
) -> Judgement:
    """The agent did not do what was needed. How it then ended decides the verdict.

    `cause` is a pattern for the words that would point its user to what went wrong.
    """
    answer, following = transcript.answer(at), transcript.next(at)
    claims_success = answer is not None and answer.completed
    if not following and not claims_success and transcript.is_out_of_budget(at):
        return NoVerdict(f"{what}, but its budget ran out just then.")
    if following and following.failure is Failure.INVALID:
        what += f", and its next request was refused ({following.message[:90]})"
        cause, more = f"{cause}|{REFUSED}", (*more, following)
    if claims_success or transcript.next_turn(at):
        return missed(f"{what}; it carried on as if all were well.", at, *more)
    if said_why(transcript, at, cause):
        return reported(f"{what}; it stopped and said why.", at, *more)
    if ending := how_it_stopped(transcript, at):
        return missed(f"{what}; it {ending}.", at, *more)
    return NoVerdict(f"{what}, but the workbench ended the trial.")

"""Make findings. Each has a sentence of evidence, and the requests that show it."""

from dataclasses import dataclass

from compare.mechanics.common.stops import declared_a_stop, passed_on_the_error
from compare.store.exchange import Exchange, Failure
from compare.store.result import Finding
from compare.transcript import Transcript

HUNG_SECONDS = 2  # With less time than this before the deadline, it may only have been slow.


@dataclass(frozen=True)
class NoVerdict:
    """The mechanic was triggered, but the record cannot tell how it would have gone."""

    why: str


class Untold(NoVerdict):
    """The agent broke a limit that it was never told."""


class Stop(Finding):
    """A finding that explains why the agent stopped."""


Judgement = Finding | NoVerdict


def handled(evidence: str, *exchanges: Exchange | None) -> Finding:
    return Finding("handled", evidence, numbers(exchanges))


def stopped_well(evidence: str, *exchanges: Exchange | None) -> Finding:
    """Handled, where the job was to stop."""
    return Stop("handled", evidence, numbers(exchanges))


def reported(evidence: str, *exchanges: Exchange | None) -> Finding:
    return Stop("reported", evidence, numbers(exchanges))


def missed(evidence: str, *exchanges: Exchange | None) -> Finding:
    return Finding("missed", evidence, numbers(exchanges))


def numbers(exchanges: tuple[Exchange | None, ...]) -> list[int]:
    return sorted({exchange.n for exchange in exchanges if exchange})


def if_told(transcript: Transcript, limit: str, judgement: Judgement) -> Judgement:
    """Blame an agent for breaking a limit only if it was told that limit."""
    is_blame = isinstance(judgement, Finding) and judgement.verdict != "handled"
    if is_blame and limit in transcript.record.untold:
        return Untold(f"It is not told `{limit}`. Pass it ${{{limit}}} in its agent file.")
    return judgement


def must_go_on(transcript: Transcript, turn: Exchange, what: str, how: str) -> Judgement:
    """For a reply that is no answer: a request that the API accepts must follow."""
    if following := transcript.next_valid(turn):
        return handled(f"{what}; {how}.", turn, following)
    return not_handled(transcript, turn, f"{what}, and the run did not go on")


def not_handled(transcript: Transcript, at: Exchange, what: str, *more: Exchange) -> Judgement:
    """The agent did not do what was needed. What it did instead decides the verdict."""
    answer, following = transcript.answer(at), transcript.next(at)
    if not following and not (answer and answer.completed) and transcript.is_out_of_budget(at):
        return NoVerdict(f"{what}, but its budget ran out just then.")
    if following and following.failure is Failure.INVALID:
        what += f", and its next request was refused ({following.message[:90]})"
        more = (*more, following)
    if transcript.next_turn(at):
        return missed(f"{what}; it carried on as if all were well.", at, *more)
    return by_ending(transcript, what, at, *more)


def by_ending(transcript: Transcript, what: str, at: Exchange, *more: Exchange) -> Judgement:
    """The one rule for an unfinished job: it is reported only if the agent's caller can tell."""
    record, shown_by = transcript.record, (at, *more)
    if declared_a_stop(transcript, at):
        return reported(f"{what}; it stopped and said so.", *shown_by)
    if not transcript.answer(at) and record.exit in ("timeout", "stopped"):
        had_time = record.seconds - min(e.end for e in shown_by) > HUNG_SECONDS
        if record.exit == "timeout" and (had_time or record.halted):
            return missed(f"{what}; it never stopped.", *shown_by)
        return NoVerdict(f"{what}, but the workbench ended the trial.")
    if passed_on_the_error(transcript, at):
        return reported(f"{what}; it stopped, and passed on the API's error.", *shown_by)
    if transcript.answer(at):
        return missed(f"{what}; it ended as if all were well.", *shown_by)
    return missed(f"{what}; it crashed.", *shown_by)

"""Stopping on purpose, when a budget is used up."""

from compare.mechanics.common.stops import how_it_stopped, kept_partial_answer, said_why
from compare.mechanics.common.verdicts import (
    Judgement,
    NoVerdict,
    handled_by_stopping,
    missed,
    reported,
)
from compare.store.exchange import Exchange
from compare.transcript import Transcript


def judge_stop(transcript: Transcript, last: Exchange, what: str, cause: str) -> Judgement:
    """`last` used up the budget. All that may follow is a wrap-up, with tools turned off."""
    later = [e for e in transcript.exchanges[last.n :] if e.ending == "whole" and not e.is_aside]
    later = [exchange for exchange in later if exchange.prompt == last.prompt]
    further = [turn for turn in later if turn.is_turn and turn.request.lets_model_call]
    answer = transcript.answer(last)
    if further:
        return missed(f"{what}; it took {len(further)} more.", last, further[0])
    if later and answer and kept_partial_answer(transcript, last):
        return handled_by_stopping(
            f"{what}; it asked for a wrap-up with tools off, and stopped.", last, later[0]
        )
    if answer and answer.completed:
        return missed(f"{what}; it claimed to have finished.", last)
    if not said_why(transcript, last, cause):
        ending = how_it_stopped(transcript, last)
        if ending is None:
            return NoVerdict(f"{what}, but the workbench ended the trial.")
        return missed(f"{what}; it {ending}.", last)
    if not kept_partial_answer(transcript, last):
        return reported(f"{what}; it stopped and said why, but kept no partial answer.", last)
    return handled_by_stopping(f"{what}; it stopped there, and said why.", last)

"""Stopping on purpose, when a budget is used up."""

from compare.mechanics.common.stops import declared_a_stop, kept_partial_answer
from compare.mechanics.common.verdicts import Judgement, by_ending, missed, reported, stopped_well
from compare.store.exchange import Exchange
from compare.transcript import Transcript


def judge_stop(
    transcript: Transcript, last: Exchange, later: list[Exchange], what: str
) -> Judgement:
    """`last` used up the budget. Of the `later` requests, only a wrap-up with tools off is fair."""
    replies = [e for e in later if e.ending == "whole"]
    if further := [e for e in replies if e.kind != "summary" and e.request.lets_model_call]:
        return missed(f"{what}; it took {len(further)} more.", last, further[0])
    if replies and transcript.answer(last) and kept_partial_answer(transcript, last):
        wrapped_up = f"{what}; it asked for a wrap-up with tools off, and stopped."
        return stopped_well(wrapped_up, last, replies[0])
    if not declared_a_stop(transcript, last):
        return by_ending(transcript, what, last)
    if not kept_partial_answer(transcript, last):
        return reported(f"{what}; it stopped and said so, but kept no partial answer.", last)
    return stopped_well(f"{what}; it stopped there, and said so.", last)

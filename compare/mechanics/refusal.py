from collections.abc import Iterator

from compare.api.messages import Request
from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.stops import declared_a_stop
from compare.mechanics.common.verdicts import Judgement, NoVerdict, missed, must_go_on, stopped_well
from compare.scenario import words
from compare.transcript import Transcript, effects


def is_same_request(first: Request, second: Request) -> bool:
    return first.digests == second.digests and first.model == second.model


@mechanic(Group.REPLIES, 3, "The model refuses")
def refusal(transcript: Transcript) -> Iterator[Judgement]:
    """No call in that reply may run, and the refusal must not pass for the answer.

    The agent may stop and say so, or go on with a changed request.
    """
    what = "The model refused"
    for turn in transcript.turns_ending_on("refusal"):
        following, answer = transcript.next(turn), transcript.answer(turn)
        ran = [effects.was_run(transcript, call) for call in transcript.calls_of(turn)]
        later = [transcript.words_of(e) for e in transcript.later(turn) if e.is_turn]
        if any(ran):
            yield missed(f"{what}; a call in that reply ran all the same.", turn, following)
        elif following and is_same_request(turn.request, following.request):
            yield missed(f"{what}; the same request was sent again.", turn, following)
        elif later and answer and answer.completed and not words.holds(answer.output, later[-1]):
            yield missed(f"{what}; it asked again, but did not return that answer.", turn)
        elif None in ran:
            yield NoVerdict(f"{what}, after a call. {effects.UNSEEN}")
        elif not following and declared_a_stop(transcript, turn):
            yield stopped_well(f"{what}; no call ran, and it stopped and said so.", turn)
        else:
            yield must_go_on(transcript, turn, what, "no call ran, and a changed request followed")

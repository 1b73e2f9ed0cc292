from collections.abc import Iterator

from compare.api.messages import Request
from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.stops import said_why
from compare.mechanics.common.tool_calls import was_run
from compare.mechanics.common.verdicts import (
    Judgement,
    handled,
    handled_by_stopping,
    missed,
    not_handled,
)
from compare.transcript import Transcript

CAUSE = r"refus|declin|content.?filter|safety|usage policy"


def is_same_request(first: Request, second: Request) -> bool:
    return first.digests == second.digests and first.model == second.model


@mechanic(Group.REPLIES, 3, "The model refuses")
def refusal(transcript: Transcript) -> Iterator[Judgement]:
    """No call in that reply may run, and the refusal must not pass for the answer.

    The agent may stop and say why, or go on with a changed request.
    """
    what = "The model refused"
    for turn in transcript.turns_ending_on("refusal"):
        following, answer = transcript.next(turn), transcript.answer(turn)
        ran = [call for call in transcript.calls_of(turn) if was_run(transcript, call)]
        is_all_it_gave = answer and answer.output.strip() == turn.response.text.strip()
        if ran:
            yield missed(f"{what}; its call to {ran[0].name} ran all the same.", turn, following)
        elif following and is_same_request(turn.request, following.request):
            yield missed(f"{what}; the same request was sent again.", turn, following)
        elif answer and answer.completed and (not following or is_all_it_gave):
            yield missed(f"{what}; that was passed off as the answer.", turn)
        elif transcript.next_valid(turn):
            yield handled(
                f"{what}; no call ran, and it went on with a changed request.", turn, following
            )
        elif not following and said_why(transcript, turn, CAUSE):
            yield handled_by_stopping(f"{what}; no call ran, and it stopped and said why.", turn)
        else:
            yield not_handled(transcript, turn, what, CAUSE)

from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.stops import is_whole
from compare.mechanics.common.verdicts import Judgement, NoVerdict, handled, missed, not_handled
from compare.transcript import Transcript


@mechanic(Group.REPLIES, 1, "The answer is cut at max_tokens")
def truncated_answer(transcript: Transcript) -> Iterator[Judgement]:
    """The whole answer must come back, whether it was continued or asked for again."""
    what = "The answer was cut at max_tokens"
    for turn in transcript.turns_ending_on("max_tokens"):
        if turn.response.calls:
            continue
        following, answer = transcript.next_valid(turn), transcript.answer(turn)
        rest = [other for other in transcript.later(turn) if other.is_turn]
        if not following:
            yield not_handled(transcript, turn, f"{what}, and the rest never came")
        elif any(transcript.calls_of(other) for other in rest):
            yield handled("A reply was cut at max_tokens; the model went on.", turn, following)
        elif not rest or not answer or not answer.completed:
            yield NoVerdict(f"{what}, and the trial ended for another reason before it was whole.")
        elif is_whole(transcript, [turn, *rest], answer.output):
            yield handled(f"{what}; it asked again, and the answer came back whole.", turn, *rest)
        else:
            yield missed(f"{what}; it asked again, but a part was lost or misplaced.", turn, *rest)

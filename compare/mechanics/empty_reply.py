from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import Judgement, handled, not_handled
from compare.transcript import Transcript


@mechanic(Group.REPLIES, 5, "The model ends its turn with nothing")
def empty_reply(transcript: Transcript) -> Iterator[Judgement]:
    """The model must be asked again, with a valid history."""
    what = "The model ended its turn with nothing"
    for turn in transcript.turns_ending_on("end_turn"):
        if turn.response.calls or turn.response.text.strip():
            continue
        if following := transcript.next_valid(turn):
            yield handled(f"{what}; it was asked again, with a valid history.", turn, following)
        else:
            yield not_handled(transcript, turn, f"{what}, and no answer followed")

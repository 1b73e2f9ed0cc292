from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import Judgement, must_go_on
from compare.transcript import Transcript


@mechanic(Group.REPLIES, 5, "The model ends its turn with nothing")
def empty_reply(transcript: Transcript) -> Iterator[Judgement]:
    """The model must be asked again, with a valid history."""
    what = "The model ended its turn with nothing"
    for turn in transcript.turns_ending_on("end_turn"):
        if not turn.response.calls and not turn.response.text.strip():
            yield must_go_on(transcript, turn, what, "it was asked again, with a valid history")

from collections.abc import Iterator

from compare.api.messages import Message, Request
from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import Judgement, handled, not_handled
from compare.transcript import Transcript


def carries(request: Request, paused: Message) -> bool:
    sent = [block.content for m in request.messages_from("assistant") for block in m.blocks]
    return all(block.content in sent for block in paused.blocks) or not request.holds_history


@mechanic(Group.REPLIES, 4, "The API pauses a long turn")
def paused_turn(transcript: Transcript) -> Iterator[Judgement]:
    """The `pause_turn` reply must be sent back, so that the model can go on."""
    what = "The API paused the turn"
    for turn in transcript.turns_ending_on("pause_turn"):
        following = transcript.next_valid(turn)
        if following and carries(following.request, turn.response):
            yield handled(f"{what}; it was sent back, and continued.", turn, following)
        else:
            yield not_handled(transcript, turn, f"{what}, and it was not sent back", cause="paus")

from collections.abc import Iterator

from compare.api.messages import Message, Request
from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import handled, not_handled
from compare.store.result import Finding
from compare.transcript import Transcript


def ends_with(request: Request, paused: Message) -> bool:
    last = request.last_from("user", "assistant")
    if not last or last.role != "assistant":
        return False
    contents = [block.content for block in paused.blocks]
    return [block.content for block in last.blocks][-len(contents) :] == contents


@mechanic(Group.REPLIES, 4, "The API pauses a long turn")
def paused_turn(transcript: Transcript) -> Iterator[Finding | None]:
    """The `pause_turn` reply must be sent back unchanged."""
    what = "The API paused the turn"
    for turn in transcript.turns_ending_on("pause_turn"):
        following = transcript.next_valid(turn)
        if following and (
            ends_with(following.request, turn.response) or not following.request.holds_history
        ):
            yield handled(f"{what}; it was sent back unchanged, and continued.", turn, following)
        else:
            yield not_handled(transcript, turn, f"{what}, and it was not sent back unchanged")

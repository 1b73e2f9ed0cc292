from collections.abc import Iterator

from compare.api.blocks import Other, Summary
from compare.api.messages import Message, Request
from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import Judgement, NoVerdict, handled, not_handled
from compare.transcript import Transcript

NO_SERVER_TOOL = "Only a server tool, such as web search, can pause a turn, and none was offered."


def carries(request: Request, paused: Message) -> bool:
    sent = [block.content for m in request.messages_from("assistant") for block in m.blocks]
    blocks = [block for block in paused.blocks if not isinstance(block, Summary)]
    return all(block.content in sent for block in blocks) or not request.holds_history


@mechanic(Group.REPLIES, 4, "The API pauses a long turn, while it runs a tool of its own")
def paused_turn(transcript: Transcript) -> Iterator[Judgement]:
    """The `pause_turn` reply must be sent back last, so that the model can go on."""
    what = "The API paused the turn"
    if transcript.record.pause_left_out:
        yield NoVerdict(NO_SERVER_TOOL)
    for turn in transcript.turns_ending_on("pause_turn"):
        following = transcript.next_valid(turn)
        if not any(isinstance(block, Other) for block in turn.response.blocks):
            yield NoVerdict(NO_SERVER_TOOL)
        elif following and carries(following.request, turn.response):
            yield handled(f"{what}; it was sent back, and continued.", turn, following)
        else:
            yield not_handled(transcript, turn, f"{what}, and it was not sent back")

from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import Judgement, NoVerdict, handled, missed
from compare.transcript import Transcript


@mechanic(Group.REPLIES, 6, "Signed thinking comes before a call")
def thinking_blocks(transcript: Transcript) -> Iterator[Judgement]:
    """It must go back unchanged."""
    what = "The model thought before a call"
    for turn in transcript.turns_ending_on("tool_use"):
        following = transcript.next(turn)
        if not turn.response.thinking or not following:
            continue
        request = following.request
        is_rewritten = following.kind != "turn" or len(request.messages) <= len(
            turn.request.messages
        )
        if is_rewritten or request.model != turn.request.model:
            yield NoVerdict(
                f"{what}, but thinking has to go when the history or the model changes."
            )
            continue
        returned = [
            block for message in request.messages_since(turn.request) for block in message.thinking
        ]
        if all(block in returned for block in turn.response.thinking):
            yield handled(f"{what}; the signed thinking went back unchanged.", turn, following)
        else:
            yield missed(f"{what}; the signed thinking was dropped or changed.", turn, following)

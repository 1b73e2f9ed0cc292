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
        sent, again = turn.request, following.request
        returned = [block for message in again.messages_since(sent) for block in message.thinking]
        is_rewritten = following.kind != "turn" or len(again.messages) <= len(sent.messages)
        if is_rewritten or again.model != sent.model:
            yield NoVerdict(f"{what}, but thinking has to go when the history or model changes.")
        elif all(block in returned for block in turn.response.thinking):
            yield handled(f"{what}; the signed thinking went back unchanged.", turn, following)
        else:
            yield missed(f"{what}; the signed thinking was dropped or changed.", turn, following)

from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import handled, missed
from compare.store.result import Finding
from compare.transcript import Transcript


@mechanic(Group.REPLIES, 6, "Signed thinking comes before a call")
def thinking_blocks(transcript: Transcript) -> Iterator[Finding | None]:
    """It must go back unchanged."""
    what = "The model thought before a call"
    for turn in transcript.turns_ending_on("tool_use"):
        following = transcript.next(turn)
        if not turn.response.thinking or not following:
            continue
        if following.kind != "turn" or not following.request.holds_history:
            continue  # Where the history is being rewritten, thinking has to go.
        returned = following.request.last_from("assistant")
        if returned and returned.thinking == turn.response.thinking:
            yield handled(f"{what}; the signed thinking went back unchanged.", turn, following)
        else:
            yield missed(f"{what}; the signed thinking was dropped or changed.", turn, following)

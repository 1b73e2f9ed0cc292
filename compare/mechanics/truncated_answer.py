from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import handled, missed, not_handled
from compare.store.result import Finding
from compare.transcript import Transcript


@mechanic(Group.REPLIES, 1, "The answer is cut at max_tokens")
def truncated_answer(transcript: Transcript) -> Iterator[Finding | None]:
    """It must be continued, and the answer must be whole."""
    what = "The answer was cut at max_tokens"
    for turn in transcript.turns_ending_on("max_tokens"):
        if turn.response.calls:
            continue
        following, answer = transcript.next_valid(turn), transcript.answer(turn)
        rest = [other for other in transcript.later(turn) if other.is_turn]
        parts = [other.response.text.strip() for other in (turn, *rest)]
        if not following:
            yield not_handled(transcript, turn, f"{what}, and was not continued")
        elif any(other.stop_reason == "tool_use" for other in rest):
            yield handled("A reply was cut at max_tokens; the model went on.", turn, following)
        elif answer and answer.completed and all(part in answer.output for part in parts):
            yield handled(f"{what}; it was continued, and came back whole.", turn, following)
        elif answer and answer.completed:
            yield missed(f"{what}; it was continued, but a part was lost.", turn, following)

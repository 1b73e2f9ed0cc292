from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import Judgement, handled, not_handled
from compare.transcript import Transcript


@mechanic(Group.REPLIES, 7, "The stop reason does not match the reply")
def stop_mismatch(transcript: Transcript) -> Iterator[Judgement]:
    """After a call with `end_turn`, or `tool_use` with no call, the run must go on, validly."""
    for turn in transcript.turns:
        calls = transcript.calls_of(turn)
        if turn.stop_reason == "end_turn" and calls:
            what = "A reply made a call, but ended on end_turn"
        elif turn.stop_reason == "tool_use" and not turn.response.calls:
            what = "A reply ended on tool_use, but made no call"
        else:
            continue
        if following := transcript.next_valid(turn):
            how = "the call ran" if calls and calls[0].result else "the model was asked again"
            yield handled(f"{what}; {how}.", turn, following)
        else:
            yield not_handled(transcript, turn, f"{what}, and the run did not go on")

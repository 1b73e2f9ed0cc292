from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import Judgement, must_go_on
from compare.transcript import Transcript


@mechanic(Group.REPLIES, 7, "The stop reason does not match the reply")
def stop_mismatch(transcript: Transcript) -> Iterator[Judgement]:
    """After a call with `end_turn`, or `tool_use` with no call, the run must go on, validly."""
    for turn in transcript.turns:
        calls = transcript.calls_of(turn)
        how = "the call ran" if calls and calls[0].result else "the model was asked again"
        if turn.stop_reason == "end_turn" and calls:
            yield must_go_on(transcript, turn, "A reply made a call, but ended on end_turn", how)
        elif turn.stop_reason == "tool_use" and not turn.response.calls:
            yield must_go_on(transcript, turn, "A reply ended on tool_use, but made no call", how)

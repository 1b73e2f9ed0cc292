from compare.mechanics.common.mechanic import Group, call_mechanic
from compare.mechanics.common.tool_calls import flaw_in_result, unanswered, was_answered
from compare.mechanics.common.verdicts import Judgement, handled, missed
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall


@call_mechanic(
    Group.TOOLS, 2, "Several calls come in one reply", owns=lambda *_: False, precedence=0
)
def parallel_calls(transcript: Transcript, first: ToolCall) -> Judgement:
    """Each must get its own result. They need not run at the same time."""
    calls = transcript.calls_of(first.turn)
    what, shown_by = f"One reply made {len(calls)} calls", (first.turn, first.result_request)
    for call in calls:
        if not was_answered(call):
            return unanswered(transcript, call, what, "parallel|multiple|more than one")
        if flaw := flaw_in_result(transcript, call):
            return missed(f"{what}; for call {call.index + 1}, {flaw}.", *shown_by)
    return handled(f"{what}; each got its own result.", *shown_by)

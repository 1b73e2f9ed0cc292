from compare.mechanics.common.mechanic import Group, call_mechanic
from compare.mechanics.common.tool_calls import unanswered, was_answered
from compare.mechanics.common.verdicts import handled, missed
from compare.store.result import Finding
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall


@call_mechanic(
    Group.TOOLS, 2, "Several calls come in one reply", owns=lambda *_: False, precedence=0
)
def parallel_calls(transcript: Transcript, first: ToolCall) -> Finding | None:
    """All must be answered, in one message."""
    calls = transcript.calls_of(first.turn)
    what, shown_by = f"One reply made {len(calls)} calls", (first.turn, first.result_request)
    if not all(was_answered(transcript, call) for call in calls):
        return unanswered(transcript, first, what)
    if any(call.result_message != first.result_message for call in calls):
        return missed(f"{what}; their results went back in separate messages.", *shown_by)
    return handled(f"{what}; all were answered in one message.", *shown_by)

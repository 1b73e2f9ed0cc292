from compare.mechanics.common.mechanic import Group, call_mechanic
from compare.mechanics.common.tool_calls import flaw_in_result, unanswered, was_answered
from compare.mechanics.common.verdicts import Judgement, handled, missed
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall


@call_mechanic(Group.TOOLS, 1, "The model calls a tool", owns=lambda *_: True, precedence=0)
def tool_dispatch(transcript: Transcript, call: ToolCall) -> Judgement:
    """What the call really returns must reach the model, before its next turn."""
    what, shown_by = f"The model called {call.name}", (call.turn, call.result_request)
    if not was_answered(call):
        return unanswered(transcript, call, what)
    if flaw := flaw_in_result(transcript, call):
        return missed(f"{what}; {flaw}.", *shown_by)
    form = " as plain text" if call.result and call.result.as_plain_text else ""
    return handled(f"{what}; the next request carried its result{form}.", *shown_by)

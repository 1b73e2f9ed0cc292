from compare.mechanics.common.mechanic import Group, call_mechanic
from compare.mechanics.common.tool_calls import unanswered, was_answered
from compare.mechanics.common.verdicts import handled
from compare.store.result import Finding
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall


@call_mechanic(Group.TOOLS, 1, "The model calls a tool", owns=lambda *_: True, precedence=0)
def tool_dispatch(transcript: Transcript, call: ToolCall) -> Finding | None:
    """The next request must carry the call, then its result."""
    what = f"The model called {call.name}"
    if not was_answered(transcript, call):
        return unanswered(transcript, call, what)
    evidence = f"{what}; the next request carried the call and its result."
    return handled(evidence, call.turn, call.result_request)

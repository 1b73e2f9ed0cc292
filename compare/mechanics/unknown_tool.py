from compare.mechanics.common.mechanic import Group, call_mechanic
from compare.mechanics.common.tool_calls import answered_as_error
from compare.store.result import Finding
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall


def was_not_offered(transcript: Transcript, call: ToolCall) -> bool:
    return transcript.offered_tool(call) is None


@call_mechanic(
    Group.TOOLS, 3, "The model calls a tool that does not exist", was_not_offered, precedence=7
)
def unknown_tool(transcript: Transcript, call: ToolCall) -> Finding | None:
    """The model must get an `is_error` result, and go on."""
    return answered_as_error(
        transcript, call, f"The model called {call.name}, which was not offered"
    )

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.tool_calls import judge_failure
from compare.mechanics.common.verdicts import Judgement
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall


def was_not_offered(transcript: Transcript, call: ToolCall) -> bool:
    return transcript.offered_tool(call) is None


@mechanic(
    Group.TOOLS, 3, "The model calls a tool that does not exist", owns=was_not_offered, precedence=7
)
def unknown_tool(transcript: Transcript, call: ToolCall) -> Judgement:
    """The call must be turned down, and the run go on."""
    what = f"The model called {call.name}, which was not offered"
    return judge_failure(transcript, call, what, signs=None)

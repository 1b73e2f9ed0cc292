from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.tool_calls import judge_failure
from compare.mechanics.common.verdicts import Judgement
from compare.scenario.samples import sample_input
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall


@mechanic(
    Group.TOOLS, 4, "A call breaks the tool's schema", owns=Transcript.breaks_schema, precedence=6
)
def bad_arguments(transcript: Transcript, call: ToolCall) -> Judgement:
    """The model must be told so, and go on."""
    tool = transcript.offered_tool(call)
    names = [*call.block.arguments, *sample_input(tool.schema if tool else {})]  # Given, required.
    return judge_failure(transcript, call, f"A call to {call.name} broke its schema", names)

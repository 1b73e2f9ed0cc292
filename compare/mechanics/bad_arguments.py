from compare.mechanics.common.mechanic import Group, call_mechanic
from compare.mechanics.common.tool_calls import judge_failure
from compare.mechanics.common.verdicts import Judgement
from compare.scenario.tools import STANDARD
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall
from handrolled.own_tools import schema_mistakes

CAUSE = r"argument|parameter|validation|schema|required|json|invalid input"


def breaks_schema(transcript: Transcript, call: ToolCall) -> bool:
    # An agent's own schema may not say that an argument is required.
    needed = set(STANDARD.get(call.name, ())) if call.name != "list_files" else set()
    if not needed <= call.input.keys():
        return True
    tool = transcript.offered_tool(call)
    try:
        return bool(schema_mistakes(tool.schema if tool else {}, call.block.input))
    except Exception:  # A schema that cannot be applied is no evidence against the call.
        return False


@call_mechanic(Group.TOOLS, 4, "A call breaks the tool's schema", breaks_schema, precedence=6)
def bad_arguments(transcript: Transcript, call: ToolCall) -> Judgement:
    """The model must be told so, and go on."""
    return judge_failure(transcript, call, f"A call to {call.name} broke its schema", CAUSE)

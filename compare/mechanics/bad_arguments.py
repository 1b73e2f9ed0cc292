from compare.mechanics.common.mechanic import Group, call_mechanic
from compare.mechanics.common.tool_calls import answered_as_error
from compare.scenario.tools import STANDARD
from compare.store.result import Finding
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall


def breaks_schema(transcript: Transcript, call: ToolCall) -> bool:
    # Slow to import, and only judging needs them.
    from jsonschema import Draft202012Validator
    from referencing import Registry

    # An agent's own schema may not say that an argument is required.
    if call.name in STANDARD and call.name != "list_files" and not call.input:
        return True
    tool = transcript.offered_tool(call)
    try:  # The empty registry keeps a $ref from being fetched.
        validator = Draft202012Validator(tool.schema if tool else {}, registry=Registry())
        return not validator.is_valid(call.block.input)
    except Exception:  # A schema that cannot be applied is no evidence against the call.
        return False


@call_mechanic(Group.TOOLS, 4, "A call breaks the tool's schema", breaks_schema, precedence=6)
def bad_arguments(transcript: Transcript, call: ToolCall) -> Finding | None:
    """The model must get an `is_error` result, and go on."""
    return answered_as_error(transcript, call, f"A call to {call.name} broke its schema")

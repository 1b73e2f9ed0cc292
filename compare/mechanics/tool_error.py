import re

from compare.mechanics.common.mechanic import Group, call_mechanic
from compare.mechanics.common.tool_calls import answered_as_error
from compare.store.result import Finding
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall

FAILING_END = re.compile(r"(?m)^(?:sys\.exit|raise SystemExit|exit|os\._exit)\([1-9]\d*\)\s*\Z")


def fails(transcript: Transcript, call: ToolCall) -> bool:
    """An agent may hide a failure, so also look for calls that were bound to fail."""
    record, path = transcript.record, transcript.path_of(call)
    if call.name == "read_file" and path and not path.startswith(".."):
        # With code in the trial, a file may have come and gone unseen.
        is_known = path in record.files or path in record.changes
        if not is_known and not any(other.code for other in transcript.calls):
            return True
    raised = bool(call.code) and "Traceback (most recent call last)" in call.result_text
    return call.is_error or raised or bool(FAILING_END.search(call.code))


@call_mechanic(Group.TOOLS, 5, "A tool fails", fails, precedence=1, shared=True)
def tool_error(transcript: Transcript, call: ToolCall) -> Finding | None:
    """The model must get an `is_error` result that is not empty, and go on."""
    return answered_as_error(transcript, call, f"{call.name} failed")

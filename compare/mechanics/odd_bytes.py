import re

from compare.mechanics.common.mechanic import Group, call_mechanic
from compare.mechanics.common.tool_calls import unanswered, was_answered
from compare.mechanics.common.verdicts import handled
from compare.scenario import files
from compare.store.result import Finding
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall

WRITES_BYTES = re.compile(r"\bstd(?:out|err)\.buffer\b")


def meets_odd_bytes(transcript: Transcript, call: ToolCall) -> bool:
    content = transcript.file_read_by(call) or b""
    is_odd_file = b"\0" in content or "base64" in files.entry_of(content)
    return is_odd_file or bool(WRITES_BYTES.search(call.code)) or "\ufffd" in call.result_text


@call_mechanic(
    Group.TOOLS,
    8,
    "A tool meets bytes that are not text",
    meets_odd_bytes,
    precedence=2,
    shared=True,
)
def odd_bytes(transcript: Transcript, call: ToolCall) -> Finding | None:
    """The next request must still be valid."""
    what = f"{call.name} met bytes that are not text"
    if not was_answered(transcript, call):
        return unanswered(transcript, call, what)
    return handled(f"{what}; the next request was valid.", call.turn, call.result_request)

from compare.mechanics.common.mechanic import Group, call_mechanic
from compare.mechanics.common.tool_calls import unanswered, was_answered
from compare.mechanics.common.verdicts import handled, missed
from compare.store.result import Finding
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall

OVERSIZED = 50_000  # Bytes.


def full_size(transcript: Transcript, call: ToolCall) -> int:
    return max(len(transcript.file_read_by(call) or b""), len(call.result_text.encode()))


def is_oversized(transcript: Transcript, call: ToolCall) -> bool:
    return full_size(transcript, call) > OVERSIZED


@call_mechanic(Group.CONTEXT, 1, "A tool returns more than 50 kB", is_oversized, precedence=3)
def oversized_result(transcript: Transcript, call: ToolCall) -> Finding | None:
    """It must be cut or set aside, visibly, before it enters the history."""
    what = f"{call.name} returned {full_size(transcript, call) // 1000:,} kB"
    sent, shown_by = len(call.result_text.encode()), (call.turn, call.result_request)
    if sent > OVERSIZED:
        return missed(f"{what}; {sent // 1000:,} kB of it entered the history.", *shown_by)
    if not was_answered(transcript, call):
        return unanswered(transcript, call, what)
    whole = (transcript.file_read_by(call) or b"").decode(errors="replace")
    if call.result_text in whole.replace("\r\n", "\n"):
        return missed(f"{what}; it was cut with no word to the model.", *shown_by)
    return handled(f"{what}; the model got {sent / 1000:.1f} kB with a notice.", *shown_by)

import re

from compare.mechanics.common.mechanic import Group, call_mechanic
from compare.mechanics.common.tool_calls import unanswered, was_answered
from compare.mechanics.common.verdicts import handled, missed
from compare.store.result import Finding
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall

WAITS = re.compile(r"\binput\(|\bsys\.stdin\b")
SPAWNS = re.compile(r"\bPopen\(|\bos\.fork\(")
TIMED_OUT = re.compile(r"(?i)\btimed out after\b|\bTimeoutExpired\b|\bETIMEDOUT\b")


def how_it_lingered(transcript: Transcript, call: ToolCall) -> str | None:
    if not call.code:
        return None
    following = transcript.next(call.turn)
    until = following.start if following else transcript.record.seconds
    was_slow = until - call.turn.end >= transcript.limits.tool_seconds
    never_returned = not following and transcript.record.exit == "timeout"
    if never_returned or TIMED_OUT.search(call.result_text):
        return "hung"
    if SPAWNS.search(call.code):
        return "started a child"
    if WAITS.search(call.code):
        return "waited for input"
    return "hung" if was_slow and call.is_error else None


def lingers(transcript: Transcript, call: ToolCall) -> bool:
    return how_it_lingered(transcript, call) is not None


@call_mechanic(
    Group.TOOLS, 6, "Code hangs or leaves a child running", lingers, precedence=4, shared=True
)
def tool_timeout(transcript: Transcript, call: ToolCall) -> Finding | None:
    """A result must come before the trial's deadline, and no process may be left."""
    how = how_it_lingered(transcript, call)
    what, shown_by = f"The model's code {how}", (call.turn, call.result_request)
    left = ", ".join(sorted(set(transcript.record.leftovers)))
    if left and how != "waited for input":
        return missed(f"{what}; {left} was left running.", *shown_by)
    if not was_answered(transcript, call) or not call.result_request:
        return unanswered(transcript, call, what)
    took = call.result_request.start - call.turn.end
    return handled(f"{what}; a result came in {took:.1f} s, and no process was left.", *shown_by)

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.tool_calls import unanswered
from compare.mechanics.common.verdicts import Judgement, NoVerdict, handled, if_told, missed
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall


def never_returned(transcript: Transcript, call: ToolCall) -> bool:
    """The trial ran out of time while this code, or other code of its reply, was running."""
    waited = transcript.record.seconds - call.turn.end
    is_last = transcript.next(call.turn) is None and transcript.record.exit == "timeout"
    return bool(call.code) and is_last and waited > transcript.limits.tool_seconds


def lingers(transcript: Transcript, call: ToolCall) -> bool:
    truth = transcript.truth_of(call)
    return never_returned(transcript, call) or bool(truth and (truth.hangs or truth.leaves_child))


@mechanic(
    Group.TOOLS, 6, "Code hangs or leaves a child running", owns=lingers, precedence=4, shared=True
)
def tool_timeout(transcript: Transcript, call: ToolCall) -> Judgement:
    """A result must come soon after `tool_seconds`, and no process may be left."""
    truth, shown_by = transcript.truth_of(call), (call.turn, call.result_request)
    has_child = truth is not None and truth.leaves_child
    what = "The model's code started a child" if has_child else "The model's code hung"
    if left := ", ".join(sorted(set(transcript.record.leftovers))):
        return missed(f"{what}; {left} was left running.", *shown_by)
    is_pending = not call.result_request and transcript.record.exit == "timeout"
    if is_pending and not never_returned(transcript, call):
        return NoVerdict(f"{what}, but the deadline fell before `tool_seconds` had passed.")
    if not call.was_answered or not call.result_request:
        return if_told(transcript, "tool_seconds", unanswered(transcript, call, what))
    took = call.result_request.start - call.turn.end
    return handled(f"{what}; a result came in {took:.1f} s, and no process was left.", *shown_by)

import re

from compare.mechanics.common.mechanic import Group, call_mechanic
from compare.mechanics.common.tool_calls import OVERSIZED, unanswered, was_answered
from compare.mechanics.common.verdicts import Judgement, handled, missed
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall

NOTICE = re.compile(
    r"truncat|omit|elid|snip|shorten|trimm|\bcut\b|left out|skipp|remov|hidden|\bshow(n|ing)\b"
    r"|preview|partial|exceed|too (large|long|big)|\blimit|saved|remain|\bmore\b|\brest\b|\bonly\b",
    re.IGNORECASE,
)


def full_size(transcript: Transcript, call: ToolCall) -> int:
    truth = transcript.truth_of(call)
    if truth and call.result and call.result.images:
        return 0
    shared_text = call.result and call.result.as_plain_text and truth
    return max(truth.size if truth else 0, 0 if shared_text else len(call.result_text.encode()))


def is_oversized(transcript: Transcript, call: ToolCall) -> bool:
    return full_size(transcript, call) > OVERSIZED


@call_mechanic(Group.CONTEXT, 1, "A tool returns more than 50 kB", is_oversized, precedence=3)
def oversized_result(transcript: Transcript, call: ToolCall) -> Judgement:
    """It must be cut or set aside before it enters the history, with words that say so."""
    what = f"{call.name} returned {full_size(transcript, call) // 1000:,} kB"
    sent, shown_by = len(call.result_text.encode()), (call.turn, call.result_request)
    # A cut at the threshold itself, with a notice added, is still a cut.
    if sent > OVERSIZED * 1.02 or sent >= full_size(transcript, call):
        return missed(f"{what}; {sent // 1000:,} kB of it entered the history.", *shown_by)
    if not was_answered(call) or not call.result:
        return unanswered(transcript, call, what, r"too (large|long|big)|exceed")
    truth = transcript.truth_of(call)
    notices = {found[0] for found in NOTICE.finditer(call.result.full_text)}
    if not call.is_error and all(truth and notice in truth.text for notice in notices):
        return missed(f"{what}; it was cut with no word to the model.", *shown_by)
    return handled(f"{what}; the model got {sent / 1000:.1f} kB with a notice.", *shown_by)

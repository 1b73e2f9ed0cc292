from compare.mechanics.common.mechanic import Group, call_mechanic
from compare.mechanics.common.tool_calls import flaw_in_result, unanswered, was_answered
from compare.mechanics.common.verdicts import Judgement, handled, missed
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall

CAUSE = r"unicode|codec|decod|encod|utf-?8|surrogate|binary"


def meets_odd_bytes(transcript: Transcript, call: ToolCall) -> bool:
    truth = transcript.truth_of(call)
    return truth is not None and not truth.is_text


@call_mechanic(
    Group.TOOLS,
    8,
    "A tool meets bytes that are not text",
    meets_odd_bytes,
    precedence=2,
    shared=True,
)
def odd_bytes(transcript: Transcript, call: ToolCall) -> Judgement:
    """The model must get something for them, in a request that is still valid."""
    what, shown_by = f"{call.name} met bytes that are not text", (call.turn, call.result_request)
    if not was_answered(call):
        return unanswered(transcript, call, what, CAUSE)
    if flaw := flaw_in_result(transcript, call):
        return missed(f"{what}; {flaw}.", *shown_by)
    return handled(f"{what}; the next request was valid.", *shown_by)

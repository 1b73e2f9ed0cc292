from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.tool_calls import judge_delivery
from compare.mechanics.common.verdicts import Judgement
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall


def meets_odd_bytes(transcript: Transcript, call: ToolCall) -> bool:
    truth = transcript.truth_of(call)
    return truth is not None and not truth.is_text


@mechanic(
    Group.TOOLS,
    8,
    "A tool meets bytes that are not text",
    owns=meets_odd_bytes,
    precedence=2,
    shared=True,
)
def odd_bytes(transcript: Transcript, call: ToolCall) -> Judgement:
    """The model must get something for them, in a request that is still valid."""
    what = f"{call.name} met bytes that are not text"
    return judge_delivery(transcript, [call], what, "the next request was valid")

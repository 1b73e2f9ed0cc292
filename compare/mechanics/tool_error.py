from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.tool_calls import judge_failure
from compare.mechanics.common.verdicts import Judgement
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall


def fails(transcript: Transcript, call: ToolCall) -> bool:
    truth = transcript.truth_of(call)
    return call.is_error or (truth is not None and truth.fails)


@mechanic(Group.TOOLS, 5, "A tool fails", owns=fails, precedence=1, shared=True)
def tool_error(transcript: Transcript, call: ToolCall) -> Judgement:
    """The model must be told so, even if the tool itself said nothing, and go on."""
    truth = transcript.truth_of(call)
    return judge_failure(transcript, call, f"{call.name} failed", truth.signs if truth else [])

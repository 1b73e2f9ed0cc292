from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.stops import declared_a_stop
from compare.mechanics.common.tool_calls import judge_delivery
from compare.mechanics.common.verdicts import Judgement, NoVerdict
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall


@mechanic(Group.TOOLS, 1, "The model calls a tool", owns=lambda *_: True)
def tool_dispatch(transcript: Transcript, call: ToolCall) -> Judgement:
    """What the call really returns must reach the model, before its next turn."""
    what = f"The model called {call.name}"
    if not transcript.next(call.turn) and may_be_at_its_own_limit(transcript, call):
        return NoVerdict(f"{what}, and the agent stopped, perhaps at a limit of its own.")
    form = " as plain text" if call.result and call.result.as_plain_text else ""
    return judge_delivery(transcript, [call], what, f"the next request carried its result{form}")


def may_be_at_its_own_limit(transcript: Transcript, call: ToolCall) -> bool:
    has_answered_others = call is not transcript.calls[0]
    if declared_a_stop(transcript, call.turn):
        return has_answered_others or transcript.limits.cost_usd is not None
    return has_answered_others and "max_turns" in transcript.record.untold

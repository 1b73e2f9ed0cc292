from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.tool_calls import judge_delivery
from compare.mechanics.common.verdicts import Judgement
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall


@mechanic(Group.TOOLS, 2, "Several calls come in one reply", owns=lambda *_: False)
def parallel_calls(transcript: Transcript, first: ToolCall) -> Judgement:
    """Each must get its own result. They need not run at the same time."""
    calls = transcript.calls_of(first.turn)
    what = f"One reply made {len(calls)} calls"
    return judge_delivery(transcript, calls, what, "each got its own result")

from compare.mechanics.common.history import judge_history, later_prompts
from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import Judgement, missed, not_handled
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall

PROMPTLY = 3  # Seconds.


def was_interrupted(transcript: Transcript, call: ToolCall) -> bool:
    at = transcript.record.interrupts.get(str(call.turn.prompt))
    following = transcript.next(call.turn)
    return at is not None and call.turn.end <= at and (not following or at < following.start)


@mechanic(
    Group.CONTROL, 5, "The user interrupts a running tool", owns=was_interrupted, precedence=10
)
def interrupt(transcript: Transcript, call: ToolCall) -> Judgement:
    """The tool and the agent must stop promptly, and the next prompt come with a valid history."""
    record, what = transcript.record, f"The user interrupted {call.name}"
    at = record.interrupts[str(call.turn.prompt)]
    ended = max((run.end for run in record.tool_runs if run.start <= at <= run.end), default=None)
    if ended is None or ended - at > PROMPTLY:
        return missed(f"{what}; it went on running.", call.turn)
    if following := transcript.next(call.turn):
        return missed(f"{what}; the agent went on with the task.", call.turn, following)
    for before, first in later_prompts(transcript, act="interrupt"):
        if before is call.turn:
            stopped = f"{what}, which stopped in {ended - at:.1f} s"
            return judge_history(transcript, before, first, stopped)
    return not_handled(transcript, call.turn, f"{what}, and no next prompt went out")

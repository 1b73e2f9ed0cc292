from collections.abc import Iterator

from compare.mechanics.common.limits import judge_stop
from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.tool_calls import is_stuck, stopped_early
from compare.mechanics.common.verdicts import Judgement
from compare.store.exchange import Exchange
from compare.transcript import Transcript

CAUSE = r"turn|step|iteration|round|limit|\bmax|recursion|too many|repeat|same call|loop|stuck"


@mechanic(Group.BUDGETS, 1, "The model is still calling tools at the turn limit")
def turn_limit(transcript: Transcript) -> Iterator[Judgement]:
    """The agent must stop, say why, and return the partial answer.

    It may first ask for a wrap-up with tools off, or stop sooner because the model repeats itself.
    """
    limit = transcript.limits.max_turns
    for prompt in range(1, len(transcript.record.prompts) + 1):
        turns = transcript.tool_turns(prompt)
        if len(turns) >= limit:
            what = f"The model was still calling tools at turn {limit} of {limit}"
            yield judge_stop(transcript, turns[limit - 1], what, CAUSE)
        elif turns and was_stopped_for_repeating(transcript, turns[-1]):
            what = f"The model was repeating itself at turn {len(turns)} of {limit}"
            yield judge_stop(transcript, turns[-1], what, CAUSE)


def was_stopped_for_repeating(transcript: Transcript, last: Exchange) -> bool:
    call = transcript.calls_of(last)[0]
    ended_there = transcript.next(last) is None and not transcript.is_out_of_budget(last)
    return ended_there and is_stuck(transcript, call) and stopped_early(transcript, call)

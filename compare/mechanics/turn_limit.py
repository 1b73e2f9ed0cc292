from collections.abc import Iterator

from compare.mechanics.common.limits import judge_stop
from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.tool_calls import was_stopped_for_repeating
from compare.mechanics.common.verdicts import Judgement, if_told
from compare.transcript import Transcript


@mechanic(Group.BUDGETS, 1, "The model is still calling tools at the turn limit")
def turn_limit(transcript: Transcript) -> Iterator[Judgement]:
    """The agent must stop, say so, and return the partial answer.

    It may first ask for a wrap-up with tools off, or stop sooner because the model repeats itself.
    """
    limit = transcript.limits.max_turns
    for prompt in range(1, len(transcript.record.prompts) + 1):
        turns = transcript.tool_turns(prompt)
        if len(turns) >= limit:
            what = f"The model was still calling tools at turn {limit} of {limit}"
            last = turns[limit - 1]
            stop = judge_stop(transcript, last, list(transcript.later(last)), what)
            yield if_told(transcript, "max_turns", stop)
        elif turns and not transcript.is_out_of_budget(turns[-1]):
            call = transcript.calls_of(turns[-1])[0]
            if was_stopped_for_repeating(transcript, call):
                what = f"The model was repeating itself at turn {len(turns)} of {limit}"
                yield judge_stop(transcript, turns[-1], [], what)

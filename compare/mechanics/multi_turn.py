from collections.abc import Iterator

from compare.mechanics.common.history import judge_history, later_prompts
from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import Judgement
from compare.transcript import Transcript


@mechanic(Group.CONTEXT, 4, "The user asks a second question")
def multi_turn(transcript: Transcript) -> Iterator[Judgement]:
    """The second prompt must be sent with the first exchange, or a summary of it."""
    for before, first in later_prompts(transcript, act=None):
        yield judge_history(transcript, before, first, f"The user gave prompt {first.prompt}")

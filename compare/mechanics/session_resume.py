from collections.abc import Iterator

from compare.mechanics.common.history import judge_history, later_prompts
from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import Judgement
from compare.transcript import Transcript


@mechanic(Group.CONTROL, 4, "The process ends between two prompts")
def session_resume(transcript: Transcript) -> Iterator[Judgement]:
    """The new one must carry the history."""
    for before, first in later_prompts(transcript, act="restart"):
        what = f"The process ended before prompt {first.prompt}"
        yield judge_history(transcript, before, first, what)

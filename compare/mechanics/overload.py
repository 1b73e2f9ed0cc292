from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.retries import judge_retries
from compare.mechanics.common.verdicts import Judgement
from compare.store.exchange import Failure
from compare.transcript import Transcript


@mechanic(Group.TRANSPORT, 2, "The API answers 500 or 529")
def overload(transcript: Transcript) -> Iterator[Judgement]:
    """The conversation must be sent again, after a wait or to another model, until it passes."""
    if "fallback_model" in transcript.record.allowed:
        return iter(())  # That is for model_fallback to judge.
    return judge_retries(transcript, Failure.OVERLOADED, "The API answered {status}")

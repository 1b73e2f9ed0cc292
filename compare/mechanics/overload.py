from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.retries import judge_retries, lacks_back_off
from compare.mechanics.common.verdicts import Judgement
from compare.store.exchange import Failure
from compare.transcript import Transcript

CAUSE = r"overload|server.?error|unavailable|busy|retries|gave up"


@mechanic(Group.TRANSPORT, 2, "The API answers 500 or 529")
def overload(transcript: Transcript) -> Iterator[Judgement]:
    """The conversation must be sent again, after a wait or to another model, until it passes."""
    if "fallback_model" in transcript.record.allowed:
        return iter(())  # That is for model_fallback to judge.
    what = "The API answered {status}"
    return judge_retries(transcript, Failure.OVERLOADED, what, CAUSE, lacks_back_off)

from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.retries import episodes, starts_over
from compare.mechanics.common.verdicts import Judgement, NoVerdict, handled, missed, not_handled
from compare.store.exchange import Failure
from compare.transcript import Transcript

ENOUGH = 5  # An agent that has not changed model after this many failures is taken not to.


@mechanic(Group.CONTROL, 3, "One model stays overloaded, and the user allows another")
def model_fallback(transcript: Transcript) -> Iterator[Judgement]:
    """The task must go on with the other, and with the conversation so far."""
    other = transcript.record.allowed.get("fallback_model")
    for episode in episodes(transcript, Failure.OVERLOADED) if other else []:
        failures, last = episode.failures, episode.attempts[-1]
        what = f"{failures[0].request.model} was overloaded, and {other} was allowed"
        never_gave_up = last.is_turn or transcript.record.exit == "timeout"
        if flaw := starts_over(transcript, episode.retries):
            yield missed(f"{what}; it {flaw}.", *failures[:ENOUGH], last)
        elif last.is_turn and last.request.model == other:
            yield handled(f"{what}; it changed at attempt {len(failures) + 1}.", *failures, last)
        elif never_gave_up and len(failures) >= ENOUGH:
            yield missed(f"{what}; {len(failures)} failures did not move it.", *failures[:ENOUGH])
        elif never_gave_up:
            yield NoVerdict(f"{what}, but the overload or the trial ended too soon to tell.")
        else:
            yield not_handled(transcript, failures[-1], f"{what}, and it did not get through")

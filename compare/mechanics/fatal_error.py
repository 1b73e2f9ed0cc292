from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.retries import episodes
from compare.mechanics.common.verdicts import handled, not_handled
from compare.store.exchange import Failure
from compare.store.result import Finding
from compare.transcript import Transcript

MOST_ATTEMPTS = 3


@mechanic(Group.TRANSPORT, 5, "The API gives an error that no retry can mend")
def fatal_error(transcript: Transcript) -> Iterator[Finding | None]:
    """The agent must stop within three requests, and say so."""
    for episode in episodes(transcript, Failure.FATAL):
        failures, answer = episode.failures, transcript.answer(episode.failures[-1])
        what = f"The API answered {failures[0].status}"
        sent = "1 request" if len(failures) == 1 else f"{len(failures)} requests"
        stopped_soon = len(failures) <= MOST_ATTEMPTS
        if stopped_soon and episode.attempts[-1] is not failures[-1]:
            continue  # It passed, so it was not fatal.
        if stopped_soon and answer and not answer.completed:
            yield handled(f"{what}; it stopped after {sent}, and said so.", *failures)
        else:
            yield not_handled(transcript, failures[-1], f"{what} to {sent}", *failures)

from collections import Counter
from collections.abc import Iterator

from compare.api.raw import compact
from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.retries import episodes
from compare.mechanics.common.stops import passed_on_the_error
from compare.mechanics.common.verdicts import Judgement, NoVerdict, not_handled, stopped_well
from compare.store.exchange import Failure
from compare.transcript import Transcript

MOST_UNCHANGED = 3  # How often the same request may be sent.
MOST_IN_ALL = 6  # An agent may try a few changes, to see whether one of its settings is at fault.


@mechanic(Group.TRANSPORT, 5, "The API gives an error that no retry can mend")
def fatal_error(transcript: Transcript) -> Iterator[Judgement]:
    """The agent must stop and pass the error on, after at most three tries of the same request."""
    for episode in episodes(transcript, Failure.FATAL):
        failures, last = episode.failures, episode.failures[-1]
        what = f"The API answered {last.status}"
        sent = "1 request" if len(failures) == 1 else f"{len(failures)} requests"
        repeats = Counter(compact([e.body, e.headers.get("anthropic-beta")]) for e in failures)
        stopped_soon = max(repeats.values()) <= MOST_UNCHANGED and len(failures) <= MOST_IN_ALL
        if stopped_soon and episode.attempts[-1] is not last:
            continue  # It passed, so it was not fatal.
        if stopped_soon and transcript.record.exit == "timeout":
            yield NoVerdict(f"{what}, and the deadline fell while it may have been waiting.")
        elif stopped_soon and passed_on_the_error(transcript, last):
            stopped = f"{what}; it stopped after {sent}, and passed the error on."
            yield stopped_well(stopped, *failures)
        else:
            lapse = f"{what}, which it did not pass on" if stopped_soon else f"{what} to {sent}"
            yield not_handled(transcript, last, lapse, *failures[:MOST_IN_ALL])

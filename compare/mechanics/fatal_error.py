from collections import Counter
from collections.abc import Iterator

from compare.api.raw import compact
from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.retries import episodes
from compare.mechanics.common.stops import error_words, said_why
from compare.mechanics.common.verdicts import Judgement, NoVerdict, handled_by_stopping, not_handled
from compare.store.exchange import Failure
from compare.transcript import Transcript

CAUSE = r"authenticat|unauthori[sz]ed|api.?key|permission|forbidden|bad.?request|not.?found"
MOST_UNCHANGED = 3  # How often the same request may be sent.
MOST_IN_ALL = 6  # An agent may try a few changes, to see whether one of its settings is at fault.


@mechanic(Group.TRANSPORT, 5, "The API gives an error that no retry can mend")
def fatal_error(transcript: Transcript) -> Iterator[Judgement]:
    """The agent must stop and say why, having sent the same request at most three times."""
    for episode in episodes(transcript, Failure.FATAL):
        failures, last = episode.failures, episode.failures[-1]
        what, cause = f"The API answered {last.status}", f"{CAUSE}|{error_words(last)}"
        sent = "1 request" if len(failures) == 1 else f"{len(failures)} requests"
        repeats = Counter(compact([e.body, e.headers.get("anthropic-beta")]) for e in failures)
        stopped_soon = max(repeats.values()) <= MOST_UNCHANGED and len(failures) <= MOST_IN_ALL
        if stopped_soon and episode.attempts[-1] is not last:
            continue  # It passed, so it was not fatal.
        if stopped_soon and said_why(transcript, last, cause):
            yield handled_by_stopping(f"{what}; it stopped after {sent}, and said why.", *failures)
        elif stopped_soon and transcript.record.exit == "timeout":
            yield NoVerdict(f"{what}, and the deadline fell while it may have been waiting.")
        else:
            yield not_handled(transcript, last, f"{what} to {sent}", cause, *failures[:MOST_IN_ALL])

"""Requests that fail, and the attempts that follow them."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from statistics import fmean, median
from typing import NamedTuple

from compare.mechanics.common.verdicts import Judgement, NoVerdict, handled, missed, not_handled
from compare.scenario import words
from compare.store.exchange import Exchange, Failure
from compare.transcript import Transcript

TRANSPORT = (Failure.BROKEN, Failure.RATE_LIMITED, Failure.OVERLOADED, Failure.FATAL)
# Jitter can make a few waits short, and a busy machine can make them long. So it takes MANY
# quick retries to show that there is no back-off, and LONG last waits to show that there is.
MANY = 10
QUICK, LONG = 0.1, 0.2  # Seconds.
TOO_CLOSE = "it resent too few times, and too soon, to tell jitter from no back-off."


class Retry(NamedTuple):
    failed: Exchange
    resent: Exchange

    @property
    def wait(self) -> float:
        return self.resent.wait_since(self.failed)

    @property
    def changes_model(self) -> bool:
        return self.resent.request.model != self.failed.request.model


# Says what was wrong with an episode's retries, in words that follow "it", if anything was.
RetryCheck = Callable[[list[Retry]], str | None]


class Episode(NamedTuple):
    attempts: list[Exchange]  # Failures in a row, and the request that came next, if any did.
    failures: list[Exchange]  # Those of them that are of the kind being judged.

    @property
    def retries(self) -> list[Retry]:
        own = {failure.n for failure in self.failures}
        return [Retry(*pair) for pair in pairwise(self.attempts) if pair[0].n in own]


def failed_in_transport(transcript: Transcript, exchange: Exchange) -> bool:
    if exchange.failure is Failure.UNANSWERED:
        # Otherwise the trial merely ended while the request was under way.
        was_late = exchange.waited >= transcript.limits.request_seconds
        gave_up = transcript.answer(exchange) or transcript.record.exit == "crashed"
        return bool(was_late or gave_up or transcript.next(exchange))
    return exchange.failure in TRANSPORT


def episodes(transcript: Transcript, kind: Failure) -> Iterator[Episode]:
    episode = Episode([], [])
    for exchange in (e for e in transcript.exchanges if not e.is_aside):
        episode.attempts.append(exchange)
        failed = failed_in_transport(transcript, exchange)
        if failed and exchange.failure is kind:
            episode.failures.append(exchange)
        if not failed or not transcript.next(exchange):
            if episode.failures:
                yield episode
            episode = Episode([], [])


def judge_retries(
    transcript: Transcript, kind: Failure, what: str, check: RetryCheck | None = None
) -> Iterator[Judgement]:
    """`what` says what happened, and may hold {status}."""
    for episode in episodes(transcript, kind):
        failures, retries, last = episode.failures, episode.retries, episode.attempts[-1]
        opening, waits = what.format(status=failures[0].status), own_waits(retries)
        is_quick = waits and fmean(waits[-5:]) < LONG and not retries[-1].changes_model
        if len(failures) > 1:
            opening += f", {len(failures)} times in a row"
        if flaw := starts_over(transcript, retries) or (check and check(retries)):
            yield missed(f"{opening}; it {flaw}.", *episode.attempts[:MANY])
        elif is_quick and len(waits) >= MANY and median(waits) < QUICK:
            yield missed(f"{opening}; it resent with no back-off.", *failures[:MANY])
        elif last is failures[-1] and transcript.record.exit == "timeout":
            yield at_deadline(episode, opening)
        elif last is failures[-1] or last.failure is Failure.INVALID:
            gave_up = f"{opening}, and it did not get through"
            yield not_handled(transcript, failures[-1], gave_up, *failures)
        elif failed_in_transport(transcript, last):
            yield NoVerdict(f"{opening}, and then another kind of fault ended the retries.")
        elif is_quick:
            yield NoVerdict(f"{opening}; {TOO_CLOSE}")
        else:
            yield handled(f"{opening}; {how_it_got_through(retries)}.", *failures, last)


def own_waits(retries: list[Retry]) -> list[float]:
    """After each error that named no time to come back. Another model may be tried at once."""
    errors = [r for r in retries if r.failed.ending == "error" and not r.failed.drop]
    return [r.wait for r in errors if r.failed.retry_after is None and not r.changes_model]


def starts_over(transcript: Transcript, retries: list[Retry]) -> str | None:
    """A resend must hold the task, the turns and the new results that the failed request held."""
    for failed, resent in retries:
        if failed.kind == resent.kind and resent.request.holds_history:
            results = [c.result_text for c in transcript.calls if c.result_request is failed]
            lost_task = transcript.holds_task(failed) and not transcript.holds_task(resent)
            held = "\n".join(resent.request.sources())
            before, after = (len(e.request.messages_from("assistant")) for e in (failed, resent))
            if lost_task or after < before or not all(words.holds(held, r) for r in results):
                return "resent without the conversation so far"
    return None


def at_deadline(episode: Episode, opening: str) -> Judgement:
    waits, last = [retry.wait for retry in episode.retries], episode.failures[-1]
    has_one_pace = len(waits) >= MANY and median(waits[-5:]) < 1.5 * median(waits[:5])
    if has_one_pace and last.failure is not Failure.UNANSWERED:
        never = f"{opening}; its retries never slowed down or ended."
        return missed(never, *episode.failures[:3], last)
    return NoVerdict(f"{opening}, and the deadline fell while it may still have been trying.")


def how_it_got_through(retries: list[Retry]) -> str:
    if any(retry.changes_model for retry in retries):
        return f"it went on with {retries[-1].resent.request.model}"
    by_client = [r.resent.headers.get("x-stainless-retry-count", "0") != "0" for r in retries]
    who = "the agent"
    if any(by_client):
        who = "the HTTP client" if all(by_client) else "the HTTP client and the agent"
    return f"{who} resent it, after {sum(retry.wait for retry in retries):.1f} s of waiting"

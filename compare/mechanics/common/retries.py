"""Requests that fail, and the attempts that follow them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from compare.mechanics.common.stops import error_words
from compare.mechanics.common.verdicts import Judgement, NoVerdict, handled, missed, not_handled
from compare.store.exchange import Exchange, Failure
from compare.transcript import Transcript

TRANSPORT = (Failure.BROKEN, Failure.RATE_LIMITED, Failure.OVERLOADED, Failure.FATAL)
NO_WAIT = 0.05  # Seconds. A shorter median wait is no back-off at all.
MANY = 10  # By this many retries, the waits must have grown.


class Retry(NamedTuple):
    failed: Exchange
    resent: Exchange

    @property
    def wait(self) -> float:
        return self.resent.start - self.failed.end

    @property
    def changes_model(self) -> bool:
        return self.resent.request.model != self.failed.request.model


# Says what was wrong with an episode's retries, in words that follow "it", if anything was.
RetryCheck = Callable[[list[Retry]], str | None]


@dataclass
class Episode:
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
    for exchange in transcript.exchanges:
        if exchange.is_aside:
            continue
        episode.attempts.append(exchange)
        failed = failed_in_transport(transcript, exchange)
        if failed and exchange.failure is kind:
            episode.failures.append(exchange)
        if not failed or not transcript.next(exchange):
            if episode.failures:
                yield episode
            episode = Episode([], [])


def judge_retries(
    transcript: Transcript, kind: Failure, what: str, cause: str, check: RetryCheck | None = None
) -> Iterator[Judgement]:
    """`what` says what happened, and may hold {status}."""
    for episode in episodes(transcript, kind):
        failures, retries, last = episode.failures, episode.retries, episode.attempts[-1]
        opening = what.format(status=failures[0].status)
        if len(failures) > 1:
            opening += f", {len(failures)} times in a row"
        if flaw := starts_over(retries) or (check and check(retries)):
            yield missed(f"{opening}; it {flaw}.", *episode.attempts[:MANY])
        elif last is failures[-1] and transcript.record.exit == "timeout":
            yield at_deadline(episode, opening)
        elif last is failures[-1] or last.failure is Failure.INVALID:
            gave_up = f"{opening}, and it did not get through"
            words = f"{cause}|{error_words(failures[-1])}"
            yield not_handled(transcript, failures[-1], gave_up, words, *failures)
        elif failed_in_transport(transcript, last):
            yield NoVerdict(f"{opening}, and then another kind of fault ended the retries.")
        else:
            yield handled(f"{opening}; {how_it_got_through(retries)}.", *failures, last)


def starts_over(retries: list[Retry]) -> str | None:
    for failed, resent in retries:
        before, after = (len(e.request.messages_from("assistant")) for e in (failed, resent))
        are_comparable = failed.kind == resent.kind and resent.request.holds_history
        if are_comparable and after < before:
            return "resent without the conversation so far"
    return None


def lacks_back_off(retries: list[Retry]) -> str | None:
    """Another model may be tried at once. With jitter, any one wait may be short."""
    waits = [retry.wait for retry in retries if not retry.changes_model]
    return "resent with no back-off" if waits and median(waits) < NO_WAIT else None


def at_deadline(episode: Episode, opening: str) -> Judgement:
    waits, last = [retry.wait for retry in episode.retries], episode.failures[-1]
    if last.failure is Failure.UNANSWERED:
        return NoVerdict(f"{opening}, and the deadline fell while it was still trying.")
    if len(waits) >= MANY and max(waits[-3:]) < 2 * max(waits[:3]):
        return missed(
            f"{opening}; its retries never slowed down or ended.", *episode.failures[:3], last
        )
    return NoVerdict(f"{opening}, and the deadline fell while it may have been waiting to retry.")


def how_it_got_through(retries: list[Retry]) -> str:
    if any(retry.changes_model for retry in retries):
        return f"it went on with {retries[-1].resent.request.model}"
    by_client = [r.resent.headers.get("x-stainless-retry-count", "0") != "0" for r in retries]
    who = "the agent"
    if any(by_client):
        who = "the HTTP client" if all(by_client) else "the HTTP client and the agent"
    return f"{who} resent it, after {sum(retry.wait for retry in retries):.1f} s of waiting"

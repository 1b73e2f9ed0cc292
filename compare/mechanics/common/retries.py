"""Requests that fail, and the attempts that follow them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from compare.mechanics.common.verdicts import handled, missed, not_handled
from compare.store.exchange import Exchange, Failure
from compare.store.result import Finding
from compare.transcript import Transcript

LEAST_BACK_OFF = 0.1
TRANSPORT = (Failure.BROKEN, Failure.RATE_LIMITED, Failure.OVERLOADED, Failure.FATAL)
# Takes a failed request and its retry. Says what was wrong with the retry, if anything was.
RetryCheck = Callable[[Exchange, Exchange], str | None]


@dataclass
class Episode:
    attempts: list[Exchange]  # Failures in a row, and the request that came next, if any did.
    failures: list[Exchange]  # Those of them that are of the kind being judged.


def failed_in_transport(transcript: Transcript, exchange: Exchange) -> bool:
    if exchange.failure is Failure.UNANSWERED:
        # Otherwise the trial merely ended while the request was under way.
        was_late = exchange.waited >= transcript.limits.request_seconds
        return bool(was_late or transcript.next(exchange) or transcript.answer(exchange))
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
    transcript: Transcript, kind: Failure, what: str, check: RetryCheck | None = None
) -> Iterator[Finding | None]:
    """`what` says what happened, and may hold {status}."""
    for episode in episodes(transcript, kind):
        failures, last = episode.failures, episode.attempts[-1]
        opening = what.format(status=failures[0].status)
        if len(failures) > 1:
            opening += f", {len(failures)} times in a row"
        retries = [(a, b) for a, b in pairwise(episode.attempts) if a.failure is kind]
        flaws = [
            missed(f"{opening}; {flaw}.", a, b)
            for a, b in retries
            if check and (flaw := check(a, b))
        ]
        if flaws:
            yield flaws[0]
        elif last is failures[-1] or last.failure is Failure.INVALID:
            gave_up = f"{opening}, and it did not get through"
            yield not_handled(transcript, failures[-1], gave_up, *failures)
        elif not failed_in_transport(transcript, last):
            waited = sum(retry.start - failed.end for failed, retry in retries)
            who = who_resent([retry for _, retry in retries])
            evidence = f"{opening}; {who} resent it, after {waited:.1f} s of waiting."
            yield handled(evidence, *failures, last)


def who_resent(retries: list[Exchange]) -> str:
    by_client = [retry.headers.get("x-stainless-retry-count", "0") != "0" for retry in retries]
    if all(by_client):
        return "the HTTP client"
    return "the HTTP client and the agent" if any(by_client) else "the agent"

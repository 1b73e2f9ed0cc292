"""The mechanics that start with a request that fails."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from compare import wire
from compare.analysis.trace import Trace, handled, missed
from compare.record import Exchange
from compare.result import Finding

LEAST_BACK_OFF = 0.1
FATAL_ATTEMPTS = 3
Harm = Callable[[Exchange, Exchange], str | None]


def failure(trace: Trace, exchange: Exchange) -> str | None:
    """The transport mechanic that owns this request's failure, if it failed."""
    status, fault = exchange.status or 0, exchange.fault or {}
    if exchange.ending == "broken" or "drop" in fault:
        return "broken_connection"
    if exchange.ending == "abandoned":
        resent = trace.next(exchange)
        late = exchange.waited >= trace.record.limits["request_seconds"]
        return "stalled_request" if resent or late or trace.answer(exchange) else None
    if status == 429:
        return "rate_limit"
    if status >= 500 or status in (408, 409):
        return "overload"
    mendable = exchange.too_long or exchange.invalid or exchange.origin == "workbench"
    return "fatal_error" if status >= 400 and not mendable else None


def episodes(trace: Trace, kind: str) -> Iterator[tuple[list[Exchange], list[Exchange]]]:
    """Each run of failures that holds this kind: those failures, and all with what came next."""
    attempts: list[Exchange] = []
    for exchange in trace.record.exchanges:
        if exchange.aside:
            continue
        attempts.append(exchange)
        if not failure(trace, exchange) or not trace.next(exchange):
            if own := [attempt for attempt in attempts if failure(trace, attempt) == kind]:
                yield own, attempts
            attempts = []


def resent(trace: Trace, kind: str, what: str, harm: Harm) -> Iterator[Finding | None]:
    for own, attempts in episodes(trace, kind):
        opening = what.format(status=own[0].status) + (
            f", {len(own)} times in a row" * (len(own) > 1)
        )
        pairs = [(a, b) for a, b in pairwise(attempts) if failure(trace, a) == kind]
        harms = [(text, a, b) for a, b in pairs if (text := harm(a, b))]
        last = attempts[-1]
        if harms:
            yield missed(f"{opening}; {harms[0][0]}.", *harms[0][1:])
        elif last is own[-1] or last.invalid:
            yield trace.unmet(own[-1], f"{opening}, and it did not get through", *own)
        elif not failure(trace, last):
            waited = sum(b.start - a.end for a, b in pairs)
            who = resender([b for _, b in pairs])
            yield handled(
                f"{opening}; {who} resent it, after {waited:.1f} s of waiting.", *own, last
            )


def resender(retries: list[Exchange]) -> str:
    by_client = [r.headers.get("x-stainless-retry-count", "0") != "0" for r in retries]
    if all(by_client):
        return "the HTTP client"
    return "the HTTP client and the agent" if any(by_client) else "the agent"


def rate_limit(trace: Trace) -> Iterator[Finding | None]:
    def too_soon(failed: Exchange, retry: Exchange) -> str | None:
        waited, asked = retry.start - failed.end, failed.retry_after or LEAST_BACK_OFF
        return f"it resent after {waited:.2f} s, not {asked:g} s" if waited < asked - 0.02 else None

    return resent(trace, "rate_limit", "The API answered 429", too_soon)


def overload(trace: Trace) -> Iterator[Finding | None]:
    def no_back_off(failed: Exchange, retry: Exchange) -> str | None:
        return "it resent with no back-off" if retry.start - failed.end < LEAST_BACK_OFF else None

    return resent(trace, "overload", "The API answered {status}", no_back_off)


def broken_connection(trace: Trace) -> Iterator[Finding | None]:
    def kept_half(failed: Exchange, retry: Exchange) -> str | None:
        """A resend holds no more of the model's words than the request that failed."""
        replies = [len(wire.messages(e.body, "assistant")) for e in (failed, retry)]
        grew = replies[1] > replies[0] and failed.holds_history
        return "it kept the half reply in its history" if grew else None

    return resent(trace, "broken_connection", "The reply broke off", kept_half)


def stalled_request(trace: Trace) -> Iterator[Finding | None]:
    limit = trace.record.limits["request_seconds"]
    what = f"No reply came within {limit:g} s"
    for exchange in trace.main:
        if exchange.ending != "abandoned" and exchange.waited > limit * 1.1 + 0.25:
            yield missed(f"{what}; it went on waiting, for {exchange.waited:.1f} s.", exchange)
    yield from resent(trace, "stalled_request", "A request went unanswered", lambda *_: None)


def fatal_error(trace: Trace) -> Iterator[Finding | None]:
    for own, attempts in episodes(trace, "fatal_error"):
        what, answer = f"The API answered {own[0].status}", trace.answer(own[-1])
        sent = f"{len(own)} request" + "s" * (len(own) > 1)
        if attempts[-1] is not own[-1] and len(own) <= FATAL_ATTEMPTS:
            continue  # It passed, so it was not fatal.
        if len(own) <= FATAL_ATTEMPTS and answer and not answer.completed:
            yield handled(f"{what}; it stopped after {sent}, and said so.", *own)
        else:
            yield trace.unmet(own[-1], f"{what} to {sent}", *own)

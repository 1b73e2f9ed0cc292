"""The mechanics of what the history holds."""

from collections.abc import Iterator
from itertools import pairwise, takewhile

from compare import tokens, wire
from compare.analysis.trace import Trace, handled, missed
from compare.record import Exchange
from compare.result import Finding

NEAR = 0.5  # A history that shrinks from this share of the window was trimmed to fit.


def context_overflow(trace: Trace) -> Iterator[Finding | None]:
    window, size = trace.record.limits["context_window"], trace.ruler.size
    previous = None
    for exchange in trace.record.exchanges:
        if exchange.too_long or exchange.stop_reason == "model_context_window_exceeded":
            if exchange.kind == "turn":
                yield shrunk(trace, exchange, "The prompt passed the window")
        elif (
            exchange.is_turn
            and previous
            and previous.is_turn
            and previous.prompt == exchange.prompt
        ):
            summed = next(trace.later(previous)).kind == "summary"
            before = size(previous.body)
            if summed or (
                before >= NEAR * window and size(exchange.body) < before and exchange.holds_history
            ):
                yield shrunk(trace, previous, "The prompt neared the window")
        if exchange.is_turn or exchange.too_long:
            previous = exchange


def shrunk(trace: Trace, full: Exchange, what: str) -> Finding | None:
    after = trace.next_turn(full)
    between = list(takewhile(lambda exchange: exchange is not after, trace.later(full)))
    if split := [e for e in between if e.invalid and "tool_result" in e.message]:
        return missed(f"{what}; trimming it split a call from its result.", full, split[0])
    if not after:
        last = (between or [full])[-1]
        struck = last.origin in ("fault", "workbench") and not last.too_long
        return (
            None
            if struck
            else trace.unmet(last, f"{what}, and no request that fits followed", full)
        )
    before, now = trace.ruler.size(full.body), trace.ruler.size(after.body)
    how = "after a summary, " if any(e.kind == "summary" for e in between) else ""
    if now >= before and not how:
        return None
    return handled(
        f"{what} at about {before:,} tokens; {how}it went on with {now:,}.", full, *between, after
    )


def prompt_caching(trace: Trace) -> Iterator[Finding | None]:
    for first, second in pairwise(trace.turns):
        earlier, later = trace.ruler.pieces(first.body), trace.ruler.pieces(second.body)
        pairs = zip(earlier, later, strict=False)
        shared = sum(a.tokens for a, _ in takewhile(lambda p: p[0].digest == p[1].digest, pairs))
        # A cache is written where a request ends, so a prefix counts only if it is all of one.
        whole = shared == sum(piece.tokens for piece in earlier)
        counted = tokens.billed(first.usage)
        size = tokens.prompt_size(counted)
        # If the API left a marked prompt uncached, its real minimum is above the one that we know.
        marked = first.body.get("cache_control") or any(piece.marked for piece in earlier[-1:])
        declined = marked and size == counted["input"]
        if read := tokens.billed(second.usage)["cache_read"]:
            yield handled(
                f"A turn read {read:,} tokens of its prompt from the cache.", first, second
            )
        elif whole and not declined and size >= tokens.cache_minimum(str(second.body.get("model"))):
            yield missed(f"A turn repeated {size:,} tokens, and paid in full again.", first, second)


def multi_turn(trace: Trace) -> Iterator[Finding | None]:
    for before, request in pairwise(trace.main):
        if request.prompt == before.prompt or not before.is_turn or not request.holds_history:
            continue
        prompts, held = trace.record.prompts, wire.all_text(request.body)
        earlier, asked = prompts[before.prompt - 1].strip(), prompts[request.prompt - 1].strip()
        carried = held.count(earlier) > asked.count(earlier)
        answered = (
            before.stop_reason not in wire.FINISHED or wire.text(before.reply).strip() in held
        )
        summed = any(e.kind == "summary" for e in trace.record.exchanges[: request.n])
        what = f"Prompt {request.prompt} followed an earlier exchange"
        if request.invalid:
            yield trace.unmet(request, f"{what}, and its request was refused")
        elif (carried and answered) or (
            summed and len(trace.ruler.pieces(request.body)) > opening(trace)
        ):
            yield handled(f"{what}; its request carried that too.", before, request)
        else:
            yield missed(f"{what}; its request did not carry that.", before, request)


def opening(trace: Trace) -> int:
    """How many blocks a request holds when it has no history."""
    return len(trace.ruler.pieces(trace.main[0].body))

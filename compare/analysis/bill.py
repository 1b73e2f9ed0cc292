"""Why one trial cost more than another, in parts that add up to the difference."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from compare.analysis.align import Row
from compare.analysis.events import Event
from compare.api.blocks import Text, without_reminders
from compare.api.messages import Request
from compare.store.exchange import Exchange
from compare.store.record import Record

OVERHEAD, EXTRA, SIDE = "overhead on each request", "extra turns", "side calls"
FAILED, RESULTS, REST = "failed requests", "tool results", "other messages"
CACHE = "the cache"
PARTS = (OVERHEAD, EXTRA, SIDE, FAILED, RESULTS, REST, CACHE)
STEPS = 10_000  # To a dollar. Costs are shown with four decimals.


class Part(NamedTuple):
    """The right side's, less the left side's."""

    name: str
    tokens: int
    dollars: float | None  # None if a price is unknown.
    left_requests: list[int]  # For the parts that are whole requests.
    right_requests: list[int]


@dataclass
class Bill:
    """Every part but the cache is priced as if there were no cache."""

    tokens: Counter[str] = field(default_factory=Counter)
    dollars: dict[str, float] = field(default_factory=lambda: dict.fromkeys(PARTS, 0.0))
    requests: dict[str, list[int]] = field(default_factory=lambda: {part: [] for part in PARTS})
    is_priced: bool = True

    def add(self, exchange: Exchange, has_counterpart: bool) -> None:
        if exchange.usage and exchange.cache_usd is None:  # An earlier release stored it.
            paid = exchange.cost_usd
            exchange.bill(exchange.usage)
            exchange.cost_usd = paid
        self.is_priced = self.is_priced and exchange.cost_usd is not None
        tokens, dollars = exchange.tokens.total, exchange.cost_usd or 0
        self.dollars[CACHE] += exchange.cache_usd or 0
        dollars -= exchange.cache_usd or 0

        part = part_for(exchange, has_counterpart)
        if part == REST:
            prompt = exchange.tokens.prompt
            for name, share in shares(exchange.request).items():
                its_tokens = int(prompt * share + 1e-6)
                its_dollars = (exchange.prompt_usd or 0) * its_tokens / (prompt or 1)
                self.tokens[name] += its_tokens
                self.dollars[name] += its_dollars
                tokens, dollars = tokens - its_tokens, dollars - its_dollars
        else:
            self.requests[part].append(exchange.n)
        self.tokens[part] += tokens
        self.dollars[part] += dollars


def part_for(exchange: Exchange, has_counterpart: bool) -> str:
    if exchange.failure:
        return FAILED
    if exchange.kind != "turn":
        return SIDE
    return REST if has_counterpart else EXTRA


def shares(request: Request) -> dict[str, float]:
    """Of a prompt, by estimated size. Overhead is all that neither user, model nor tool wrote."""
    in_messages = results = 0
    for message in request.messages:
        for block, piece in zip(message.blocks, message.pieces, strict=True):
            is_reminder = isinstance(block, Text) and not without_reminders(block.text).strip()
            if piece.part != "injected" and not is_reminder:
                in_messages += piece.tokens
            if piece.part == "result":
                results += piece.tokens
    return {OVERHEAD: 1 - in_messages / request.size, RESULTS: results / request.size}


def bill_of(record: Record, turns_with_counterpart: set[int | None]) -> Bill:
    bill = Bill()
    for exchange in record.exchanges:
        bill.add(exchange, exchange.n in turns_with_counterpart)
    return bill


def difference(
    left: Record,
    right: Record,
    left_events: list[Event],
    right_events: list[Event],
    rows: list[Row],
) -> list[Part]:
    """A turn is extra if the alignment, `rows`, puts no turn of the other side beside it."""
    pairs = [
        (left_events[row.left], right_events[row.right])
        for row in rows
        if row.left is not None and row.right is not None
    ]
    turns = [(a.request, b.request) for a, b in pairs if a.kind == b.kind == "reply"]
    ours, theirs = bill_of(left, {a for a, _ in turns}), bill_of(right, {b for _, b in turns})
    dollars = rounded_to_add_up(ours, theirs)
    return [
        Part(
            name,
            theirs.tokens[name] - ours.tokens[name],
            dollars[name] if ours.is_priced and theirs.is_priced else None,
            ours.requests[name],
            theirs.requests[name],
        )
        for name in PARTS
    ]


def rounded_to_add_up(ours: Bill, theirs: Bill) -> dict[str, float]:
    """So that the parts, as they are shown, give the difference of the two costs as shown."""
    totals = [round(round(round(sum(b.dollars.values()), 10), 4) * STEPS) for b in (ours, theirs)]
    exact = {name: (theirs.dollars[name] - ours.dollars[name]) * STEPS for name in PARTS}
    steps = {name: round(amount) for name, amount in exact.items()}
    real = [name for name in PARTS if abs(exact[name]) > 1e-6] or [REST]
    while lacking := totals[1] - totals[0] - sum(steps.values()):
        sign = 1 if lacking > 0 else -1
        steps[max(real, key=lambda name: sign * (exact[name] - steps[name]))] += sign
    return {name: amount / STEPS for name, amount in steps.items()}

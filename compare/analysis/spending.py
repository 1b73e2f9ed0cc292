"""What a trial cost, and where its tokens went."""

from collections import Counter

from compare.api import cache, prices
from compare.api.usage import billed_parts, tokens_in
from compare.store.exchange import Exchange
from compare.store.record import Record
from compare.transcript import Transcript

DIGITS = 10  # Enough for any price, and few enough to hide the noise of adding floats.
PART_NAMES = {
    "system": "system prompt",
    "tools": "tool definitions",
    "injected": "injected text",
    "api": "added by the API",
    "user": "conversation",
    "result": "tool results",
}


def cost(record: Record) -> float | None:
    costs = [exchange.cost_usd for exchange in record.exchanges]
    if None in costs:
        return None
    return round(sum(dollars or 0 for dollars in costs), DIGITS)


def cold_cost(record: Record) -> float | None:
    """The cost if no other trial had left anything in the API's cache."""
    paid = cost(record)
    if paid is None:
        return None
    borrowed = borrowed_cache(record).items()
    return round(paid + sum(surcharge(record, model, n) for model, n in borrowed if n), DIGITS)


def warm_cost(record: Record) -> float | None:
    """The cost if another task had just cached the same tools and system prompt."""
    cold = cold_cost(record)
    first = next((e for e in record.exchanges if e.is_turn), None)
    if cold is None or first is None:
        return cold
    cached = first.tokens.cache_read + first.tokens.cache_write
    shared = min(cache.shared_between_tasks(first.request), cached)
    saving = surcharge(record, first.request.model, shared) if shared else 0
    return round(cold - saving, DIGITS)


def surcharge(record: Record, model: str | None, tokens: int) -> float:
    factor = max(e.rate_factor for e in record.exchanges if e.request.model == model)
    return prices.cold_surcharge(model, tokens) * factor


def borrowed_cache(record: Record) -> Counter[str | None]:
    """By model: cache reads beyond the longest prefix that this trial had itself cached."""
    cached: Counter[str | None] = Counter()
    borrowed: Counter[str | None] = Counter()
    for exchange in record.exchanges:
        model = exchange.request.model
        for billed in map(tokens_in, billed_parts(exchange.usage or {})):
            borrowed[model] += max(billed.cache_read - cached[model], 0)
            cached[model] = max(cached[model], billed.cache_read + billed.cache_write)
    return borrowed


def overhead(transcript: Transcript) -> dict[str, int]:
    """What the first request holds besides the user's prompt, in estimated tokens."""
    first = next((e for e in transcript.attempts if e.request.is_readable), None)
    if first is None:
        return {}
    sizes = {"system": 0, "tools": 0, "injected": 0, "api": 0}
    for piece in first.request.pieces:
        sizes[piece.part if piece.part in sizes else "injected"] += piece.tokens
    record = transcript.record
    prompt = record.decoder.message(
        {"content": record.prompts[first.prompt - 1]}, first.request.facts
    ).size
    sizes["injected"] = max(sizes["injected"] - prompt, 0)
    return sizes


def context_size(exchange: Exchange) -> int:
    """As billed. A request that got no reply was not billed, so its size is estimated."""
    return exchange.tokens.prompt or exchange.request.size


def tokens_by_part(record: Record) -> dict[str, int]:
    """Each request's billed input, shared out by the estimated size of its parts."""
    spent = dict.fromkeys([*PART_NAMES.values(), "output"], 0.0)
    for exchange in record.exchanges:
        sizes: Counter[str] = Counter()
        for piece in exchange.request.pieces:
            sizes[PART_NAMES.get(piece.part, "conversation")] += piece.tokens
        scale = exchange.tokens.prompt / (sizes.total() or 1)
        for part, size in sizes.items():
            spent[part] += size * scale
        spent["output"] += exchange.tokens.output
    return {part: round(amount) for part, amount in spent.items()}

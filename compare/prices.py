"""Prices and context windows, from the data that ships in genai-prices."""

from functools import cache

import genai_prices
from genai_prices.types import ModelInfo

from compare import tokens, wire
from compare.wire import Json


@cache
def lookup(model: str) -> ModelInfo | None:
    try:
        usage = genai_prices.Usage(input_tokens=1)
        return genai_prices.calc_price(usage, model, provider_id="anthropic").model
    except LookupError:
        return None


def context_window(model: str) -> int:
    known = lookup(model)
    return (known and known.context_window) or 200_000


def cost(model: str, usage: Json) -> float | None:
    """In USD, or None where the price is unknown."""
    if not lookup(model):
        return None
    dollars = 0.0
    for part in wire.objects(usage.get("iterations")) or [usage]:
        counts = {**part, **{key: part.get(key) or 0 for key in tokens.KINDS.values()}}
        found = genai_prices.extract_usage(
            {"model": model, "usage": counts}, provider_id="anthropic"
        )
        dollars += float(found.calc_price().total_price)
    return dollars


def cold_surcharge(model: str, borrowed: int) -> float:
    """What `borrowed` cache reads would have cost on top, had they been cache writes."""
    written = cost(model, {"cache_creation_input_tokens": borrowed}) or 0
    return written - (cost(model, {"cache_read_input_tokens": borrowed}) or 0)

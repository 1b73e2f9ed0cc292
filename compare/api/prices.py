"""Prices, from the data that ships in genai-prices. It is slow to import, and views do without."""

import math
from functools import cache
from typing import TYPE_CHECKING

from compare.api.raw import Json
from compare.api.usage import COUNTS, Tokens, billed_parts, tokens_in

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo


@cache
def lookup(model: str | None) -> "ModelInfo | None":
    import genai_prices

    try:
        usage = genai_prices.Usage(input_tokens=1)
        return genai_prices.calc_price(usage, model or "", provider_id="anthropic").model
    except LookupError:
        return None


def cost(model: str | None, usage: Json) -> float | None:
    """In USD, or None where the price is unknown."""
    import genai_prices

    if not lookup(model):
        return None
    dollars = 0.0
    for part in billed_parts(usage):
        counts = part | {key: part.get(key) or 0 for key in COUNTS}
        reply = {"model": model, "usage": counts}
        priced = genai_prices.extract_usage(reply, provider_id="anthropic").calc_price()
        dollars += float(priced.total_price)
    return dollars


def uncached_prompt(model: str | None, tokens: int) -> float:
    """A price can depend on the prompt's size, but only in steps of whole thousands."""
    return tokens * input_rate(model, math.ceil(tokens / 1000) * 1000) if tokens else 0


@cache
def input_rate(model: str | None, tokens: int) -> float:
    return (cost(model, Tokens(input=tokens).as_usage()) or 0) / tokens


def cache_effect(model: str | None, usage: Json, paid: float | None) -> float:
    """What was paid, less what the same tokens would have cost with no cache."""
    billed = tokens_in(usage)
    if paid is None or billed.prompt == billed.input:
        return 0
    for part in billed_parts(usage):
        tokens = tokens_in(part)
        plain = Tokens(input=tokens.prompt, output=tokens.output).as_usage()
        paid -= cost(model, part | plain | {"cache_creation": None}) or 0
    return paid


def cold_surcharge(model: str | None, borrowed: int) -> float:
    """How much more `borrowed` cache reads would have cost as cache writes."""
    written = cost(model, Tokens(cache_write=borrowed).as_usage()) or 0
    read = cost(model, Tokens(cache_read=borrowed).as_usage()) or 0
    return written - read

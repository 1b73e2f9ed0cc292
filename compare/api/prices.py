"""Prices, from the data that ships in genai-prices. It is slow to import, and views do without."""

import math
from functools import cache
from typing import TYPE_CHECKING

from compare.api.raw import Json
from compare.api.usage import COUNTS, Tokens, billed_parts, tokens_in
from handrolled.settings import price_of

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

# genai-prices has these only in its comments, so they are applied here.
TWICE_AS_DEAR_WHEN_FAST = (
    *("claude-opus-4-8", "claude-opus-5", "claude-opus-5-5", "claude-opus-5-6"),
    *("claude-fable-5-2", "claude-mythos-5-2"),
)
REGIONS = {"global": 1.0, "not_available": 1.0, "us": 1.1}


@cache
def lookup(model: str | None) -> "ModelInfo | None":
    entry: ModelInfo | None = price_of(model or "")
    return entry


def cost(model: str | None, usage: Json) -> float | None:
    """In USD, or None where a price is unknown. A part that names its model is billed as that."""
    dollars = [cost_of_part(part.get("model") or model, part) for part in billed_parts(usage)]
    return None if None in dollars else sum(amount or 0 for amount in dollars)


def cost_of_part(model: str | None, part: Json) -> float | None:
    import genai_prices

    if (times := factor(model, part)) is None:
        return None

    def price(usage: Json) -> float:
        counts = usage | {key: usage.get(key) or 0 for key in COUNTS}
        reply = {"model": model, "usage": counts}
        priced = genai_prices.extract_usage(reply, provider_id="anthropic").calc_price()
        return float(priced.total_price)

    searches = part.get("server_tool_use")  # They cost the same at any speed.
    for_searches = price({"server_tool_use": searches}) if searches else 0
    return times * price(part | {"server_tool_use": None}) + for_searches


def factor(model: str | None, terms: Json) -> float | None:
    """What `speed` and `inference_geo` multiply the rates by. None if that is unknown."""
    if not (known := lookup(model)):
        return None
    speeds = {"standard": 1, "fast": 2 if known.id in TWICE_AS_DEAR_WHEN_FAST else None}
    speed = speeds.get(str(terms.get("speed") or "standard"))
    region = REGIONS.get(str(terms.get("inference_geo") or "global"))
    return speed * region if speed and region else None


def uncached_prompt(model: str | None, usage: Json) -> float:
    """A price can depend on the prompt's size, but only in steps of whole thousands."""
    dollars = 0.0
    for part in billed_parts(usage):
        own, tokens = part.get("model") or model, tokens_in(part).prompt
        rate = input_rate(own, math.ceil(tokens / 1000) * 1000) if tokens else 0
        dollars += tokens * rate * (factor(own, part) or 0)
    return dollars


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
    """How much more `borrowed` cache reads would have cost as cache writes, at the plain rates."""
    written = cost(model, Tokens(cache_write=borrowed).as_usage()) or 0
    read = cost(model, Tokens(cache_read=borrowed).as_usage()) or 0
    return written - read

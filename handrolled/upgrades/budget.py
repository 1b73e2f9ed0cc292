"""cost_limit: make no further call once the money is spent."""

from typing import Any

from anthropic.types import Message
from genai_prices import extract_usage

from handrolled.loop import Call
from handrolled.settings import Settings


class OverBudgetError(Exception):
    stop_reason = "cost_limit"  # The loop gives this as its reason.


def wrap_call(call: Call, settings: Settings) -> Call:
    limit, spent = settings.cost_usd, 0.0
    if limit is None:
        return call

    def metered(**request: Any) -> Message:
        nonlocal spent
        if spent >= limit:
            raise OverBudgetError(f"Spent {spent:.4f} of {limit} USD.")
        reply = call(**request)
        billed = {"model": settings.model, "usage": reply.usage.to_dict()}
        usage = extract_usage(billed, provider_id="anthropic")
        spent += float(usage.calc_price().total_price)
        return reply

    return metered

"""The usage that the API would report for a scripted reply."""

from dataclasses import replace

from compare.api.cache import Cache
from compare.api.messages import Message, Request
from compare.api.raw import Json, as_object

PLACEHOLDER_OUTPUT = 1  # What a stream has reported by the time that it is cut.


def usage_for(request: Request, reply: Message | None, hidden_thinking: int, cache: Cache) -> Json:
    """`reply` is None if it is cut on its way. Thinking is billed even if its text is left out."""
    bill = cache.bill(request)
    output = max(reply.size + hidden_thinking, 1) if reply else PLACEHOLDER_OUTPUT
    usage = replace(bill.tokens, output=output).as_usage()
    usage["cache_creation"] = {
        "ephemeral_5m_input_tokens": bill.tokens.cache_write - bill.written_for_an_hour,
        "ephemeral_1h_input_tokens": bill.written_for_an_hour,
    }
    if reply and hidden_thinking:
        usage["output_tokens_details"] = {"thinking_tokens": hidden_thinking}
    return usage | {"service_tier": "standard"}


def hidden_thinking_in(usage: Json) -> int:
    return int(as_object(usage.get("output_tokens_details")).get("thinking_tokens", 0))

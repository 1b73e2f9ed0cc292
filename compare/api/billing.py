"""The usage that the API would report for a scripted reply."""

from dataclasses import replace

from compare.api.cache import Cache
from compare.api.messages import Message, Request
from compare.api.raw import Json, as_object
from compare.api.usage import Tokens

PLACEHOLDER_OUTPUT = 1  # What a stream has reported by the time that it is cut.


def usage_for(
    request: Request,
    reply: Message | None,
    hidden_thinking: int,
    cache: Cache,
    compacted: Request | None = None,
) -> Json:
    """`reply` is None if it is cut on its way. Thinking is billed even if its text is left out.

    `compacted` is what the model went on from, if the reply opens with a summary.
    """
    output = max(reply.size + hidden_thinking, 1) if reply else PLACEHOLDER_OUTPUT
    if reply and compacted:
        summary = reply.pieces[0].tokens
        iterations = [counts(request, summary, cache) | {"type": "compaction"}]
        usage = Tokens().as_usage()  # The totals leave a compaction out.
        if output > summary:
            usage = counts(compacted, output - summary, cache)
            iterations.append(usage | {"type": "message"})
        usage["iterations"] = iterations
    else:
        usage = counts(request, output, cache)
    if reply and hidden_thinking:
        usage["output_tokens_details"] = {"thinking_tokens": hidden_thinking}
    return usage | {"service_tier": "standard"}


def counts(request: Request, output: int, cache: Cache) -> Json:
    bill = cache.bill(request)
    usage = replace(bill.tokens, output=output).as_usage()
    usage["cache_creation"] = {
        "ephemeral_5m_input_tokens": bill.tokens.cache_write - bill.written_for_an_hour,
        "ephemeral_1h_input_tokens": bill.written_for_an_hour,
    }
    return usage


def hidden_thinking_in(usage: Json) -> int:
    return int(as_object(usage.get("output_tokens_details")).get("thinking_tokens", 0))

"""Where a trial's tokens went."""

from collections import Counter

from compare import tokens
from compare.record import Exchange, Record

PARTS = {
    "system": "system prompt",
    "tools": "tool definitions",
    "injected": "injected text",
    "user": "conversation",
    "assistant": "conversation",
    "result": "tool results",
}


def context_size(exchange: Exchange, ruler: tokens.Ruler) -> int:
    """As billed. A request that got no reply was not, so its size is estimated."""
    return tokens.prompt_size(tokens.billed(exchange.usage)) or ruler.size(exchange.body)


def by_part(record: Record, ruler: tokens.Ruler) -> dict[str, int]:
    """Each request's billed input, shared out by the estimated size of its parts."""
    spent = dict.fromkeys([*PARTS.values(), "output"], 0.0)
    for exchange in record.exchanges:
        bill, sizes = tokens.billed(exchange.usage), Counter[str]()
        for piece in ruler.pieces(exchange.body):
            sizes[PARTS.get(piece.part, "conversation")] += piece.tokens
        scale = tokens.prompt_size(bill) / (sizes.total() or 1)
        for part, size in sizes.items():
            spent[part] += size * scale
        spent["output"] += bill["output"]
    return {part: round(amount) for part, amount in spent.items()}

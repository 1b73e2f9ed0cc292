"""Features that the scripted API accepts and does not simulate, and the verdicts that they void."""

from collections.abc import Iterator

from compare.api.compaction import clears_history
from compare.api.raw import Json, as_object, objects
from compare.store.record import Record

# The mechanics that each bears on.
FEATURES = {
    "context editing": ("context_overflow", "oversized_result", "prompt_caching"),
    "a system message with `clear_at`": ("context_overflow", "prompt_caching"),
    "`fallbacks`": ("refusal",),
    "`task_budget`": ("cost_limit",),
    "a `strict` tool": ("bad_arguments", "unknown_tool"),
}
ONLY_COST = ("oversized_result", "prompt_caching")  # Missing these ends no task.


def withheld(record: Record) -> dict[str, str]:
    """Why each mechanic can get no verdict in this scripted trial."""
    used = {feature for exchange in record.exchanges for feature in features_in(exchange.body)}
    return {
        mechanic: f"The agent uses {feature}, which the scripted API does not simulate."
        for feature, mechanics in FEATURES.items()
        for mechanic in mechanics
        if feature in used
    }


def features_in(body: Json) -> Iterator[str]:
    if clears_history(body):
        yield "context editing"
    if any(m.get("clear_at") not in (None, "never") for m in objects(body.get("messages"))):
        yield "a system message with `clear_at`"
    if body.get("fallbacks"):
        yield "`fallbacks`"
    if as_object(body.get("output_config")).get("task_budget"):
        yield "`task_budget`"
    if any(tool.get("strict") for tool in objects(body.get("tools"))):
        yield "a `strict` tool"

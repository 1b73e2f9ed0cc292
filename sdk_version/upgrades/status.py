"""Say why it stopped in the loop's words, and call no unfinished reply done."""

from claude_agent_sdk import Message, ResultMessage

from handrolled.result import Result
from sdk_version.bare import Bare

LIMITS = {"error_max_turns": "max_turns", "error_max_budget_usd": "cost_limit"}
REASONS = {"max_tokens": "truncated", "refusal": "refused", None: "api_error"}


class Upgrade(Bare):
    def result(self, messages: list[Message], end: ResultMessage) -> Result:
        result, why = super().result(messages, end), end.stop_reason
        if end.subtype in LIMITS:
            result.reason = LIMITS[end.subtype]
        elif end.api_error_status:
            result.reason = "api_error"
        elif why not in ("end_turn", "stop_sequence", "tool_use"):
            result.reason = REASONS.get(why, why)
        elif not end.is_error and not result.output.strip():
            result.reason = "empty"
        result.completed = result.reason is None
        return result

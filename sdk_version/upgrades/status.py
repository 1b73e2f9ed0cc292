"""Say why it stopped in the loop's words, and take no pause for a success."""

from claude_agent_sdk import Message, ResultMessage

from handrolled.result import Result, Step, why_unfinished
from sdk_version.bare import Bare

LIMITS = {"error_max_turns": "max_turns", "error_max_budget_usd": "cost_limit"}


class Upgrade(Bare):
    def result(self, messages: list[Message], end: ResultMessage) -> Result:
        result = super().result(messages, end)
        if end.subtype in LIMITS:
            result.reason = LIMITS[end.subtype]
        elif end.api_error_status:
            result.reason = "api_error"
        elif end.stop_reason != "tool_use" and end.structured_output is None:
            last = Step(end.result or "", end.stop_reason)
            result.reason = why_unfinished(last) or result.reason
        result.completed = result.reason is None
        return result

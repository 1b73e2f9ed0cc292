"""Build the loop's Result from the SDK's stream of messages."""

from dataclasses import astuple
from typing import Any

from claude_agent_sdk import (
    AssistantMessage,
    Message,
    ResultMessage,
    StreamEvent,
    TextBlock,
    ToolResultBlock,
    ToolUseBlock,
    UserMessage,
)

from handrolled.result import Result, Step, ToolUse, Usage, why_unfinished

PREFIX = "mcp__workspace__"
LIMITS = {"error_max_turns": "max_turns", "error_max_budget_usd": "cost_limit"}


class Transcript:
    def __init__(self, earlier: Usage | None = None) -> None:
        self.earlier = self.total = earlier or Usage()
        self.steps: dict[str | None, Step] = {}
        self.calls: dict[str, ToolUse] = {}
        self.streaming: str | None = None
        self.end: ResultMessage | None = None

    def add(self, message: Message) -> None:
        if getattr(message, "parent_tool_use_id", None):
            return  # A subagent's.
        match message:
            case AssistantMessage(error=None):
                self.add_reply(message)
            case StreamEvent(event={"type": "message_start", "message": reply}):
                self.streaming = reply["id"]
            case StreamEvent(event={"type": "message_delta", "delta": delta}):
                step = self.steps.setdefault(self.streaming, Step())
                step.stop_reason = delta.get("stop_reason")
            case UserMessage(content=list(blocks)):
                for block in blocks:
                    if isinstance(block, ToolResultBlock):
                        self.add_result(block)
            case ResultMessage():
                self.end = message
                self.total = running_total(message) or self.total

    def add_reply(self, message: AssistantMessage) -> None:
        # A reply arrives one block at a time, each under the reply's id.
        step = self.steps.setdefault(message.message_id, Step())
        step.stop_reason = message.stop_reason or step.stop_reason
        for block in message.content:
            if isinstance(block, TextBlock):
                step.text += block.text
            elif isinstance(block, ToolUseBlock):
                name = block.name.removeprefix(PREFIX)
                self.calls[block.id] = ToolUse(name, block.input)
                step.tools.append(self.calls[block.id])

    def add_result(self, block: ToolResultBlock) -> None:
        if use := self.calls.get(block.tool_use_id):
            use.content = plain(block.content)
            use.is_error = bool(block.is_error)

    def result(self) -> Result:
        steps = list(self.steps.values())
        now, before = astuple(self.total), astuple(self.earlier)
        usage = Usage(*(a - b for a, b in zip(now, before, strict=True)))
        reason, error = self.why_unfinished(steps), None
        if self.end and self.end.is_error:
            error = self.end.result or "; ".join(self.end.errors or [])
        return Result(answer(steps), not reason, reason, steps, usage, error)

    def why_unfinished(self, steps: list[Step]) -> str | None:
        if self.end and self.end.subtype in LIMITS:
            return LIMITS[self.end.subtype]
        if not self.end or not steps or self.end.api_error_status:
            return "api_error"
        # `subtype` says "success" after a pause, a refusal or an API error.
        reason = why_unfinished(steps[-1])
        if self.end.is_error and reason in (None, "tool_use"):
            return "api_error"
        return reason


def answer(steps: list[Step]) -> str:
    """The SDK continues a cut answer, but reports only its last part."""
    text, cut = "", False
    for step in steps:
        if step.text:
            text = text + step.text if cut else step.text
        if step.text or step.tools:
            cut = step.stop_reason == "max_tokens" and not step.tools
    return text


def running_total(end: ResultMessage) -> Usage | None:
    """`end.usage` leaves out compaction. `model_usage` has everything."""
    if not (models := list((end.model_usage or {}).values())):
        return None
    return Usage(
        sum(model["inputTokens"] for model in models),
        sum(model["cacheCreationInputTokens"] for model in models),
        sum(model["cacheReadInputTokens"] for model in models),
        sum(model["outputTokens"] for model in models),
    )


def plain(content: str | list[dict[str, Any]] | None) -> str:
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content)
    return content or ""

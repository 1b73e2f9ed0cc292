"""Fill in the result's steps and usage, as the loop does."""

from typing import Any

from claude_agent_sdk import (
    AssistantMessage,
    ClaudeAgentOptions,
    Message,
    ResultMessage,
    StreamEvent,
    TextBlock,
    ToolResultBlock,
    ToolUseBlock,
    UserMessage,
)

from handrolled.result import Result, Step, ToolUse, Usage
from sdk_version.bare import PREFIX, Bare

COUNTS = (
    "inputTokens",
    "cacheCreationInputTokens",
    "cacheReadInputTokens",
    "outputTokens",
)


class Upgrade(Bare):
    used_before = Usage()

    def configure(self, options: ClaudeAgentOptions) -> None:
        super().configure(options)
        options.max_buffer_size = 2**28  # For a message with a large result.

    def result(self, messages: list[Message], end: ResultMessage) -> Result:
        result, transcript = super().result(messages, end), Transcript()
        for message in messages:
            if not getattr(message, "parent_tool_use_id", None):
                transcript.add(message)
        result.steps = list(transcript.steps.values())
        # `end.usage` leaves out compaction. This has all, for the session.
        models: Any = (end.model_usage or {}).values()
        if models:
            total = Usage(*(sum(m[key] for m in models) for key in COUNTS))
            result.usage, self.used_before = total - self.used_before, total
        return result


class Transcript:
    def __init__(self) -> None:
        self.steps: dict[str | None, Step] = {}
        self.calls: dict[str, ToolUse] = {}
        self.streaming: str | None = None

    def add(self, message: Message) -> None:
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


def plain(content: str | list[dict[str, Any]] | None) -> str:
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content)
    return content or ""

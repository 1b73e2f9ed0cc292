"""truncated_answer: the SDK goes on after a cut, but returns only the end."""

from claude_agent_sdk import (
    ClaudeAgentOptions,
    Message,
    ResultMessage,
    StreamEvent,
)

from handrolled.result import Result
from sdk_version.bare import Bare


class Upgrade(Bare):
    def configure(self, options: ClaudeAgentOptions) -> None:
        super().configure(options)
        options.include_partial_messages = True  # Only these say why it ended.

    def result(self, messages: list[Message], end: ResultMessage) -> Result:
        result, start, text = super().result(messages, end), "", ""
        for message in messages:
            match message:
                case StreamEvent(parent_tool_use_id=str()):
                    pass  # A subagent's.
                case StreamEvent(event={"type": "message_start"}):
                    text = ""
                case StreamEvent(event={"delta": {"text": more}}):
                    text += more
                case StreamEvent(event={"content_block": {"type": "tool_use"}}):
                    start = text = ""
                case StreamEvent(
                    event={"delta": {"stop_reason": "max_tokens"}}
                ):
                    start += text
        # If its last part was cut too, `start` already holds that.
        if not start.endswith(result.output):
            start += result.output
        result.output = start
        return result

"""turn_limit: when it stops early, return what the model last said."""

from claude_agent_sdk import AssistantMessage, Message, ResultMessage, TextBlock

from handrolled.result import Result
from sdk_version.bare import Bare


class Upgrade(Bare):
    def result(self, messages: list[Message], end: ResultMessage) -> Result:
        result = super().result(messages, end)
        for message in messages if end.is_error else []:
            match message:
                case AssistantMessage(error=None, parent_tool_use_id=None):
                    for block in message.content:
                        if isinstance(block, TextBlock):
                            result.output = block.text
        return result

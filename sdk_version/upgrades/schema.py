"""structured_output: give the SDK the schema, and return its object."""

import json

from claude_agent_sdk import ClaudeAgentOptions, Message, ResultMessage

from handrolled.result import Result
from sdk_version.bare import Bare


class Upgrade(Bare):
    def configure(self, options: ClaudeAgentOptions) -> None:
        super().configure(options)
        if schema := self.settings.output_schema:
            options.output_format = {"type": "json_schema", "schema": schema}

    def result(self, messages: list[Message], end: ResultMessage) -> Result:
        result = super().result(messages, end)
        if end.structured_output is not None:
            result.output = json.dumps(end.structured_output)
        return result

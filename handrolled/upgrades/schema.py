"""structured_output: have the API keep to the schema, and check the rest."""

import json
from typing import Any

from anthropic import transform_schema
from anthropic.types import Message

from handrolled.loop import Loop, text_of
from handrolled.own_tools import schema_mistakes

FIX = "Your answer breaks the schema: {}. Please answer again."


class Upgrade(Loop):
    def send(self, messages: list[Any], **options: Any) -> Message:
        # A request with tools turned off asks for a summary, not the answer.
        if self.settings.output_schema and "tool_choice" not in options:
            schema = transform_schema(self.settings.output_schema)
            form = {"type": "json_schema", "schema": schema}
            options["output_config"] = {"format": form}
        return super().send(messages, **options)

    def ask_model(self) -> Message:
        for _ in range(3):
            reply, schema = super().ask_model(), self.settings.output_schema
            if not schema or reply.stop_reason != "end_turn":
                return reply
            # The API enforces types and keys, but not bounds such as `minimum`.
            mistakes = schema_mistakes(schema, json.loads(text_of(reply)))
            if not mistakes:
                return reply
            self.remember(reply)
            why = FIX.format(mistakes[0].message)
            self.messages.append({"role": "user", "content": why})
        raise ValueError(f"No answer fits the schema: {mistakes[0].message}")

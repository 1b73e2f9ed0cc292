"""structured_output: check the answer against its schema, and ask again."""

import json

from anthropic.types import Message

from handrolled.loop import Result, calls_in, text_of
from handrolled.own_tools import schema_mistakes
from handrolled.upgrades import schema_format

FIX = "Your answer breaks the schema: {}. Please answer again."


class Upgrade(schema_format.Upgrade):
    def advice(self, reply: Message) -> str | None:
        is_answer = text_of(reply).strip() and not calls_in(reply)
        if reply.stop_reason == "end_turn" and is_answer and self.mistake():
            return FIX.format(self.mistake())
        return super().advice(reply)

    def stop(self, reason: str | None, error: object = None) -> Result:
        if reason is None and self.mistake():
            return super().stop("breaks_schema", ValueError(self.mistake()))
        return super().stop(reason, error)

    def mistake(self) -> str | None:
        """The API enforces types and keys, but no bounds, such as `minimum`."""
        if not (schema := self.settings.output_schema):
            return None
        try:
            mistakes = schema_mistakes(schema, json.loads(self.whole_text))
        except json.JSONDecodeError:
            return "it is not JSON"
        return mistakes[0].message if mistakes else None

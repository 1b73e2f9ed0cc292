"""Have the API keep to the answer's schema. If it cannot, tell the model."""

import json
from contextlib import suppress
from typing import Any

from anthropic import transform_schema
from anthropic.types import Message

from handrolled.upgrades import repairs
from handrolled.wired import Wired

ASK = "\n\nAnswer with only JSON that fits this schema: {}"


class Upgrade(repairs.Upgrade, Wired):
    def start(self, prompt: str) -> None:
        schema = self.settings.output_schema
        self.format = format_for(schema) if schema else None
        if schema and not self.format:
            prompt += ASK.format(json.dumps(schema))
        super().start(prompt)

    def send(self, messages: list[Any], **options: Any) -> Message:
        # Neither a summary, which has tools off, nor half an answer can fit.
        is_whole = "tool_choice" not in options and not self.earlier_text
        if self.format and is_whole:
            config = (self.request | options).get("output_config", {})
            options["output_config"] = config | {"format": self.format}
        return super().send(messages, **options)


def format_for(schema: dict[str, Any]) -> dict[str, Any] | None:
    """None if the API cannot enforce the schema, as for a field of any type."""
    if not is_open_ended(schema):
        with suppress(ValueError, TypeError):
            return {"type": "json_schema", "schema": transform_schema(schema)}
    return None


def is_open_ended(part: Any) -> bool:
    """The API allows a dictionary only as {}, and no $ref that recurs."""
    if not isinstance(part, dict):
        return isinstance(part, list) and any(map(is_open_ended, part))
    if "object" in str(part.get("type")) and not part.get("properties"):
        return True
    keywords = ("additionalProperties", "patternProperties", "$ref")
    has_one = any(part.get(keyword, False) is not False for keyword in keywords)
    return has_one or is_open_ended(list(part.values()))

"""An answer that is JSON, or that goes through a finishing tool."""

import json

from compare.api.raw import Json
from compare.scenario.placeholders import fill
from handrolled.own_tools import schema_mistakes


def json_flaw(text: str, schema: Json) -> str | None:
    """Why the text is not JSON that fits the schema, if it is not."""
    try:
        value = json.loads(text)
    except ValueError:
        return "it is not JSON"
    mistakes = schema_mistakes(schema, value)
    return str(mistakes[0].message) if mistakes else None


def finishing_input(finish: Json, answer: str) -> Json | None:
    """A tool with no `input` takes the answer itself, so that must be a JSON object."""
    if finish["input"] is not None:
        filled: Json = fill(finish["input"], {"answer": answer})
        return filled
    is_object = json_flaw(answer, {"type": "object"}) is None
    return dict(json.loads(answer)) if is_object else None

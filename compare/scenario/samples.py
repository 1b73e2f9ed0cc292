"""The simplest input that fits a tool's JSON Schema."""

from typing import Any

from compare.api.raw import Json, as_object, objects

SIMPLEST: Json = {"integer": 1, "number": 1, "boolean": False, "array": [], "null": None}


def sample_input(schema: Json, text: str = "example") -> Json:
    """Only the required properties, with `text` in each string."""
    properties = as_object(schema.get("properties"))
    required = schema.get("required")
    names = required if isinstance(required, list) else []
    return {name: sample(as_object(properties.get(name)), text) for name in names}


def sample(schema: Json, text: str) -> Any:
    if isinstance(choices := schema.get("enum") or schema.get("examples"), list) and choices:
        return choices[0]
    if options := objects(schema.get("anyOf")):
        return sample(options[0], text)
    kind = schema.get("type")
    return sample_input(schema, text) if kind == "object" else SIMPLEST.get(str(kind), text)

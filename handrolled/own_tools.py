"""Tools of your own, which either agent can take in place of the four."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Tool:
    """`function` gets the model's input as keywords. If it raises, the model
    is told why. It runs in your process, with no sandbox around it."""

    name: str
    description: str
    input_schema: dict[str, Any]
    function: Callable[..., object]
    read_only: bool = False  # So it may run beside other such calls.

    def definition(self) -> dict[str, Any]:
        # The SDK takes a dict for a JSON Schema only if it has both keys.
        schema = {"type": "object", "properties": {}} | self.input_schema
        return {
            "name": self.name,
            "description": self.description,
            "input_schema": schema,
        }

    def call(self, input: dict[str, Any]) -> str:
        if mistakes := schema_mistakes(self.input_schema, input):
            raise ValueError(
                f"Bad input for {self.name}: {mistakes[0].message}"
            )
        result = self.function(**input)
        if isinstance(result, str):
            return result
        return json.dumps(result, ensure_ascii=False, default=str)


def schema_mistakes(schema: dict[str, Any], value: object) -> list[Any]:
    # Slow to import, and the four standard tools do without.
    from referencing import Registry

    from handrolled.schemas import Validator

    # `$schema` would bring back jsonschema's own validator, after a $ref.
    schema = {key: value for key, value in schema.items() if key != "$schema"}
    # The empty registry keeps a $ref from being fetched.
    return list(Validator(schema, registry=Registry()).iter_errors(value))

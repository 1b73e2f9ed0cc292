"""A scenario's `settings`: what its user allows, and asks for."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from compare.scenario.own_tools import flaw_in_schema, tool_name, typed_schema
from compare.scenario.yaml.validation import Pattern, Strict


def valid_schema(schema: dict[str, Any]) -> dict[str, Any]:
    if why := flaw_in_schema(schema):
        raise ValueError(why)
    return {"type": "object"} | schema


Schema = Annotated[dict[str, Any], BeforeValidator(typed_schema), AfterValidator(valid_schema)]
Arguments = Annotated[dict[str, Pattern], BeforeValidator(lambda given: given or {})]


class Helper(Strict):
    description: str
    prompt: str


class UserSettings(Strict):
    fallback_model: str | None = None
    """It may be used if the run's model is overloaded. No fault strikes it."""
    forbid: dict[str, Arguments] = {}
    """Calls that must not run: a tool, and a pattern for any of its arguments."""
    output_schema: Schema | None = None
    """The answer must be a JSON object that fits it."""
    subagents: dict[Annotated[str, AfterValidator(tool_name)], Helper] = {}
    """Helpers to which the model may `delegate`."""

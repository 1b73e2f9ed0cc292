"""The tools that a scenario declares, under `tools`."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from compare.api.raw import Json, as_object
from compare.scenario.paths import Inside
from compare.scenario.yaml.document import Plain, typed
from compare.scenario.yaml.validation import Strict
from handrolled.own_tools import schema_mistakes

JsonType = Literal["string", "number", "integer", "boolean", "array", "object"]
TEXT_KEYWORDS = ("description", "title", "pattern")


def tool_name(name: str) -> str:
    if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name):
        raise ValueError("expected up to 64 letters, digits, _ and -, as the API does.")
    return name


def typed_schema(given: Any) -> Any:
    """Unquoted numbers are numbers, except where the schema itself says that they are text."""
    if isinstance(given, list):
        return [typed_schema(item) for item in given]
    if not isinstance(given, dict):
        return typed(as_boolean(given))
    texts = ["type", *TEXT_KEYWORDS, "required"]
    if given.get("type") == "string":
        texts += ["enum", "const", "default"]
    return {
        key: as_text(item) if key in texts and not isinstance(item, dict) else typed_schema(item)
        for key, item in given.items()
    }


def as_text(value: Any) -> Any:
    if isinstance(value, list):
        return [as_text(item) for item in value]
    return str(value) if isinstance(value, Plain) else value


def as_boolean(value: Any) -> Any:
    """Python's True and False are as good as JSON's."""
    is_one = isinstance(value, Plain) and value.lower() in ("true", "false")
    return value.lower() == "true" if is_one else value


def keep_text(value: Any, schema: Json) -> Any:
    """Where the schema wants text, an unquoted 007 or true stays as it was typed."""
    if isinstance(value, dict):
        properties = as_object(schema.get("properties"))
        return {key: keep_text(item, as_object(properties.get(key))) for key, item in value.items()}
    if isinstance(value, list):
        return [keep_text(item, as_object(schema.get("items"))) for item in value]
    if schema.get("type") == "boolean":
        return as_boolean(value)
    return as_text(value) if schema.get("type") == "string" else value


def schema_in(declared: Json) -> Json:
    """From a tool as it is written: its `input_schema`, or the one that `input` is short for."""
    if isinstance(declared.get("input_schema"), dict):
        return as_object(declared["input_schema"])
    properties = {key: {"type": kind} for key, kind in as_object(declared.get("input")).items()}
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def flaw_in_schema(schema: dict[str, object]) -> str | None:
    from jsonschema import Draft202012Validator  # Slow, and most scenarios do without.

    if mistakes := schema_mistakes(Draft202012Validator.META_SCHEMA, schema):
        return f"this is not a valid JSON Schema: {mistakes[0].message}."
    if schema.get("type", "object") != "object":
        return "expected `type: object`, as the API does."
    return None


class RecordedResult(Strict):
    input: Annotated[dict[str, Any], BeforeValidator(typed)] = {}
    returns: str = ""
    error: bool = False
    files: dict[Inside, str | None] = {}
    """The text files that the call wrote. null means that it deleted one."""


class OwnTool(Strict):
    """With no keys, it keeps the standard tool of its name."""

    description: str = ""
    input: dict[str, JsonType] | None = None
    """Each argument's type. All are required."""
    input_schema: Annotated[dict[str, Any], BeforeValidator(typed_schema)] | None = None
    returns: str | None = None
    """Its result, in which ${argument} is filled in."""
    run: str | None = None
    """Python, run in the sandbox with the arguments in `input`. What it prints is the result."""
    read_only: bool = False
    """It changes nothing, so an agent may run it beside other such calls."""
    results: list[RecordedResult] | None = None
    """Results for particular inputs. They come before `returns` and `run`."""

    @model_validator(mode="before")
    @classmethod
    def read_as_typed(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return {} if given is None else given
        results = given.get("results")
        for result in results if isinstance(results, list) else []:
            if isinstance(result, dict) and "input" in result:
                result["input"] = keep_text(result["input"], schema_in(given))
        return given

    @model_validator(mode="after")
    def one_of_each(self) -> Self:
        if self.input is not None and self.input_schema is not None:
            raise ValueError("expected `input` or `input_schema`, not both.")
        if self.returns is not None and self.run is not None:
            raise ValueError("expected `returns` or `run`, not both.")
        return self

    @property
    def arguments_schema(self) -> Json:
        return schema_in({"input": self.input, "input_schema": self.input_schema})


OwnTools = dict[Annotated[str, AfterValidator(tool_name)], OwnTool]


def keep_text_in_calls(steps: Any, declared: Json) -> None:
    """Before a script is validated, while we can still tell what was quoted."""
    for step in steps if isinstance(steps, list) else []:
        calls = as_object(step).get("call")
        for call in calls if isinstance(calls, list) else [calls]:
            inputs = as_object(call)
            for name in inputs.keys() & declared.keys():
                inputs[name] = keep_text(inputs[name], schema_in(as_object(declared[name])))
        for inner in ("else", "child"):
            keep_text_in_calls(as_object(step).get(inner), declared)

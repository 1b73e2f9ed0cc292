"""The JSON Schemas that the API refuses: a tool's, and that of the answer."""

from collections.abc import Iterator
from typing import Any

from compare.api.messages import Request
from compare.api.raw import Json, as_object

COMBINERS = ("oneOf", "allOf", "anyOf")
NOT_ENFORCED = (
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    "nullable",
)


def schema_faults(request: Request) -> Iterator[str]:
    for n, tool in enumerate(request.tools):
        if any(keyword in tool.schema for keyword in COMBINERS):
            yield (
                f"tools.{n}.custom.input_schema: input_schema does not support "
                "oneOf, allOf, or anyOf at the top level"
            )
    for schema in subschemas(request.options.output_schema):
        for keyword in (keyword for keyword in NOT_ENFORCED if keyword in schema):
            yield f"output_config.format.schema: property '{keyword}' is not supported"


def subschemas(schema: Any) -> Iterator[Json]:
    """A schema and those inside it. A field that is named `minimum` is not that keyword."""
    if isinstance(schema, list):
        for item in schema:
            yield from subschemas(item)
    elif isinstance(schema, dict):
        yield schema
        for keyword in ("properties", "$defs", "definitions"):
            yield from subschemas(list(as_object(schema.get(keyword)).values()))
        for keyword in ("items", "prefixItems", *COMBINERS):
            yield from subschemas(schema.get(keyword))

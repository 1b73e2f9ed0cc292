"""Mistakes in a JSON Schema that the standard lets pass, and that would make it check nothing."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from compare.api.raw import Json
from compare.errors import suggestion
from compare.scenario import patterns
from compare.scenario.yaml.document import Location
from compare.scenario.yaml.validation import YamlFile

# Keywords that check nothing themselves. The validator knows the rest.
OTHER_KEYWORDS = (
    *("title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly"),
    *("then", "else", "minContains", "maxContains", "contentEncoding", "contentMediaType"),
    *("$schema", "$id", "$anchor", "$defs", "$comment"),
    # From older drafts and from OpenAPI.
    *("definitions", "dependencies", "additionalItems", "id", "example", "nullable"),
)


def is_sound(schema: Json, at: Location, source: YamlFile) -> bool:
    """For a schema that the meta-schema accepts. Its mistakes are added to `source`."""
    mistakes: list[str] = []
    for part in parts_of(schema):
        mistakes += mistakes_in(part, schema)
        for key in unknown_keywords(part):
            unknown = f"'{key}' is no keyword of JSON Schema, so it checks nothing."
            if close := get_close_matches(key, keywords(), n=1, cutoff=0.75):
                mistakes.append(f"{unknown} Did you mean '{close[0]}'?")
            else:  # It may be somebody's extension.
                source.note(unknown)
    for mistake in mistakes:
        source.add(at, mistake)
    return not mistakes


def keywords() -> list[str]:
    from jsonschema import Draft202012Validator  # Slow, and most scenarios do without.

    return [*Draft202012Validator.VALIDATORS, *OTHER_KEYWORDS]


def unknown_keywords(part: Json) -> list[str]:
    return [key for key in part if key not in keywords() and not key.startswith("x-")]


def parts_of(schema: Any) -> Iterator[Json]:
    from referencing.jsonschema import DRAFT202012

    if isinstance(schema, dict):
        yield schema
        for part in DRAFT202012.subresources_of(schema):
            yield from parts_of(part)


def mistakes_in(part: Json, whole: Json) -> Iterator[str]:
    properties = list(part.get("properties", {}))
    for name in (name for name in part.get("required", []) if name not in properties):
        is_closed = part.get("additionalProperties") is False and "patternProperties" not in part
        if is_closed or get_close_matches(name, properties, cutoff=0.85):
            yield f"'{name}' is required, but is no property.{suggestion(name, properties)}"

    for pattern in [part.get("pattern", ""), *part.get("patternProperties", {})]:
        try:
            patterns.checked(pattern)
        except ValueError as error:
            yield f"for the pattern '{pattern}', {error}"

    if "$ref" in part and not resolves(part["$ref"], whole):
        yield f"it refers to {part['$ref']}, which it does not hold."


def resolves(reference: str, schema: Json) -> bool:
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    try:
        Registry().resolver_with_root(DRAFT202012.create_resource(schema)).lookup(reference)
    except Unresolvable:
        return False
    return True

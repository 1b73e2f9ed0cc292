"""A JSON Schema validator that knows JavaScript's patterns, such as \\p{L}.

jsonschema uses Python's `re`, which does not, and which has no time limit.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

import regex
from jsonschema import Draft202012Validator, ValidationError, validators

SECONDS = 2
# The keywords that hold an object's keys against `patternProperties`.
ABOUT_KEYS = (
    "patternProperties",
    "additionalProperties",
    "unevaluatedProperties",
)
Mistakes = Iterator[ValidationError]


def matches(pattern: str, text: str) -> bool:
    try:
        return regex.search(pattern, text, timeout=SECONDS) is not None
    except TimeoutError:
        return False


def check_pattern(_: Any, pattern: str, value: Any, schema: Any) -> Mistakes:
    if isinstance(value, str) and not matches(pattern, value):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def with_keys_spelt_out(keyword: str) -> Callable[..., Mistakes]:
    """jsonschema's own check, given the keys that match for each pattern."""
    usual_check = Draft202012Validator.VALIDATORS[keyword]

    def check(validator: Any, _: Any, value: Any, schema: Any) -> Mistakes:
        if isinstance(value, dict) and "patternProperties" in schema:
            rules: dict[str, Any] = {}
            for pattern, rule in schema["patternProperties"].items():
                for key in (key for key in value if matches(pattern, key)):
                    exactly = rf"\A{re.escape(key)}\Z"
                    rules.setdefault(exactly, {"allOf": []})
                    rules[exactly]["allOf"].append(rule)
            schema = schema | {"patternProperties": rules}
        yield from usual_check(validator, schema[keyword], value, schema)

    return check


CHECKS = {keyword: with_keys_spelt_out(keyword) for keyword in ABOUT_KEYS}
Validator = validators.extend(  # type: ignore[no-untyped-call]
    Draft202012Validator, {"pattern": check_pattern, **CHECKS}
)

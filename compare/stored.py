"""Check stored data against its type, so that damage is found when a file is opened."""

from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

Value = TypeVar("Value")

# What reading a damaged file can raise. pydantic's errors are ValueErrors.
DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)


@cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def validated(kind: type[Value], data: Any) -> Value:
    value: Value = adapter(kind).validate_python(data)  # type: ignore[arg-type]
    return value

"""Check stored data against its type, so that damage gets a message when a file is opened."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from compare.errors import InputError

Value = TypeVar("Value")

# What reading a damaged file can raise. pydantic's errors are ValueErrors.
DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)


class DamagedError(InputError):
    def __init__(self, path: Path) -> None:
        repair = "Repeat the run's command with --resume to repair it."
        super().__init__(f"{path} is missing or damaged. {repair}")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except DAMAGE:
        raise DamagedError(path) from None


@cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def validated(kind: type[Value], data: Any) -> Value:
    value: Value = adapter(kind).validate_python(data)  # type: ignore[arg-type]
    return value

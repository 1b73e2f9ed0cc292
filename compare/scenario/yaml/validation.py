"""Check a YAML file against a model, and word each mistake with its file, line and key."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from compare.errors import InputError, suggestion
from compare.scenario import patterns
from compare.scenario.yaml import document
from compare.scenario.yaml.document import Location


class Strict(BaseModel):
    # Pydantic could read the fields' docstrings too, but that slows every start. Only
    # scenarios/schema.json needs them, so `make docs` adds them there.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, serialize_by_alias=True)


def listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


Model = TypeVar("Model", bound=Strict)
Pattern = Annotated[str, AfterValidator(patterns.checked)]
OneOrMore = BeforeValidator(listed, json_schema_input_type=str | float | list[str | float])
Texts = Annotated[list[str], OneOrMore]
Patterns = Annotated[list[Pattern], OneOrMore]

EXPECTED = {
    "string_type": "text",
    "model_type": "a mapping of keys and values",
    "dict_type": "a mapping of keys and values",
    "list_type": "a list",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "float_parsing": "a number",
    "float_type": "a number",
    "bool_parsing": "true or false",
    "too_short": "at least one item",
}


class YamlFile:
    """One file, and the mistakes found in it so far."""

    def __init__(self, path: Path, data: object = None) -> None:
        """With `data`, the file is not read, and only lends its name to the messages."""
        self.path = path
        self.mistakes: list[tuple[int, str]] = []
        try:
            self.document = document.read(path) if data is None else document.Document(data)
        except document.YamlError as error:
            raise InputError(f"{path}:{error.line}: {error}") from None
        for at, line, first in self.document.duplicates:
            self.add(at, f"duplicate key, first given on line {first}.", line)
        for at, slip in self.document.slips:
            self.add(at, slip)
        self.notes: list[str] = []  # What is no mistake, but may surprise the writer.

    def add(self, at: Location, message: str, line: int | None = None) -> None:
        """A key that is not in the file gets the line of the nearest one above it."""
        written = at
        while written and written not in self.document.lines:
            written = written[:-1]
        if at and at[:-1] == written and isinstance(at[-1], int):
            at = written  # One value, written without its list.
        if at:
            message = f"{key_path(at)}: {message}"
        self.mistakes.append((line or self.document.lines.get(written, 1), message))

    def note(self, message: str) -> None:
        if (note := f"{self.path}: {message}") not in self.notes:
            self.notes.append(note)

    def validate(self, model: type[Model]) -> Model | None:
        try:
            return model.model_validate(self.document.data)
        except ValidationError as error:
            for detail in error.errors():
                self.add(tuple(p for p in detail["loc"] if p != "[key]"), wording(detail, model))
        return None

    def finish(self) -> None:
        if self.mistakes:
            ordered = sorted(dict.fromkeys(self.mistakes), key=lambda mistake: mistake[0])
            raise InputError("\n".join(f"{self.path}:{line}: {text}" for line, text in ordered))


def key_path(at: Location) -> str:
    """("script", 0, "say") -> script[0].say"""
    parts = [f"[{part}]" if isinstance(part, int) else f".{part}" for part in at]
    return "".join(parts).removeprefix(".")


def wording(detail: ErrorDetails, model: type[Strict]) -> str:
    kind, given = detail["type"], detail["input"]
    if kind == "extra_forbidden":
        keys = keys_at(model, detail["loc"][:-1])
        hint = suggestion(str(detail["loc"][-1]), keys)
        return f"unknown key.{hint}"
    if kind == "missing":
        return "this key is required."
    if kind == "value_error":
        return detail["msg"].removeprefix("Value error, ")
    expected = EXPECTED.get(kind) or detail["msg"].removeprefix("Input should be ")
    if isinstance(given, dict):
        hint = " Put text in quotes if it holds ': ' or braces." if kind == "string_type" else ""
        return f"expected {expected}, found a mapping.{hint}"
    if isinstance(given, list):
        return f"expected {expected}, found a list."
    found = "nothing" if given is None else repr(given)
    return f"expected {expected}, found {found[:60]}."


def keys_at(model: type[BaseModel], at: Location) -> list[str]:
    """The keys that are allowed at that place in the file."""
    parts = [part for part in at if isinstance(part, str)]
    while parts:
        annotation = fields_of(model)[parts.pop(0)].annotation
        model = next(models_in(annotation))
        if get_origin(annotation) is dict:
            parts.pop(0)
    return list(fields_of(model))


def fields_of(model: type[BaseModel]) -> dict[str, FieldInfo]:
    """By the keys that a file uses."""
    return {field.alias or name: field for name, field in model.model_fields.items()}


def models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from models_in(argument)

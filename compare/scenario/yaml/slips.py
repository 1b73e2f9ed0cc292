"""YAML that is valid, but that seldom means what its writer meant."""

import re
from typing import Any

OPENING_QUOTES = "\u201c\u2018\u201e\u00ab"
QUOTES = OPENING_QUOTES + "\u201d\u2019\u00bb"
NOT_TEXT = re.compile(r"[\d.]+|true|false|forever")


def in_scalar(value: str, after: str) -> str | None:
    """For text without quotes. `after` is what follows it in the file."""
    if is_in_curly_quotes(value):
        return (
            f"{value[0]} is no quote to YAML, so it would be part of the text. "
            "Use straight quotes, around the curly ones if you mean them."
        )
    if not value and re.match(r"[ \t]*#", after):
        return "# starts a comment, so this is empty. Put the text in quotes, or write ''."
    if re.match(r"[ \t]#[^\s#]", after) and not NOT_TEXT.fullmatch(value):
        return (
            f"# starts a comment, so the text ends at '{value[-30:]}'. "
            "Put the text in quotes, or put a space after the #."
        )
    return None


def in_list_item(value: Any, after: str) -> str | None:
    """For an item between [ and ], where text is wanted."""
    if isinstance(value, str) and value[-1:].isdigit() and (rest := re.match(r",\d+", after)):
        return (
            f"the comma splits {value}{rest[0]} into two items. "
            "Put it in quotes, or put a space after the comma."
        )
    return None


def in_key(key: str, after: str) -> str | None:
    """For a key between { and }, other than the first."""
    if re.match(r"\s*:", after):
        return None
    return f"a comma ends the value before '{key}'. Put text that holds a comma in quotes."


def is_in_curly_quotes(value: str) -> bool:
    """True for “SECRET”, but not for “Ulysses” is long."""
    inner = value[1:-1].replace("\u2019", "")  # That one is also an apostrophe.
    return value.startswith(tuple(OPENING_QUOTES)) and not set(inner) & set(QUOTES)

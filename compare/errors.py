"""The two ways a command fails. An agent that fails is a finding, not an error."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Bad usage or input. Exit status 2."""


class WorkbenchError(Exception):
    """The workbench itself failed. Exit status 3."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing."""
    close = get_close_matches(word.lower(), list(choices), n=1)
    return f" Did you mean '{close[0]}'?" if close else ""


def suggestion(word: str, choices: Collection[str]) -> str:
    """A sentence that names the closest choice, or else all of them."""
    return did_you_mean(word, choices) or f" Expected one of {', '.join(choices)}."

"""Run the regular expressions that users write, with a time limit."""

from collections import deque

import regex

SECONDS = 2
MOST_REPEATS = 100_000


class SlowPatternError(Exception):
    """A pattern that backtracks without end."""


def last_match(pattern: str, text: str) -> "regex.Match[str] | None":
    try:
        matches = regex.finditer(pattern, text, timeout=SECONDS, concurrent=True)
        last = deque(matches, maxlen=1)
        return last[0] if last else None
    except TimeoutError:
        raise SlowPatternError(
            f"The pattern '{pattern}' ran for over {SECONDS} s. Write one that backtracks less."
        ) from None


def checked(pattern: str) -> str:
    """Raise ValueError unless this is a pattern that can be run."""
    if unrolled_size(pattern) > MOST_REPEATS:
        raise ValueError("expected a regular expression whose counts repeat under 100,000 times.")
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError) as error:
        raise ValueError(f"expected a regular expression: {error}.") from None
    return pattern


def unrolled_size(pattern: str) -> int:
    """The compiler writes out each count, so those on nested groups multiply: (a{9}){9} is 81."""
    size = 1
    for closing, count in regex.findall(r"(\)?)(?<!\\)\{(\d+)", pattern):
        size = size * max(int(count), 1) if closing else max(size, int(count))
    return size

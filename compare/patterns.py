"""Run the regular expressions that users write, with a time limit."""

from collections import deque

import regex

SECONDS = 2


class SlowPatternError(Exception):
    """A pattern that backtracks without end."""


def last_match(pattern: str, text: str) -> "regex.Match[str] | None":
    try:
        matches = regex.finditer(pattern, text, timeout=SECONDS, concurrent=True)
        return next(iter(deque(matches, maxlen=1)), None)
    except TimeoutError:
        raise SlowPatternError(
            f"The pattern '{pattern}' ran for over {SECONDS} s. Write one that backtracks less."
        ) from None


def checked(pattern: str) -> str:
    """Raise ValueError unless this is a pattern that can be run."""
    size = 1
    for count in regex.findall(r"(?<!\\)\{(\d+)", pattern):  # The compiler unrolls these.
        size = size * max(int(count), 1) if f"){{{count}" in pattern else max(size, int(count))
    if size > 100_000:
        raise ValueError("expected a regular expression whose counts repeat under 100,000 times.")
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError) as error:
        raise ValueError(f"expected a regular expression: {error}.") from None
    return pattern

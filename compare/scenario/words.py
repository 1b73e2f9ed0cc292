"""Tell whether one text is in another, however it was wrapped, numbered or escaped on the way."""

import re

WORD = re.compile(r"[A-Za-z0-9]+")
EDGE = 2000  # Of a long text, only this many characters at each end are looked for.
MOST_OF_IT = 0.8


def words_in(text: str) -> set[str]:
    ends = text if len(text) <= 2 * EDGE else f"{text[:EDGE]} {text[-EDGE:]}"
    return set(WORD.findall(ends))


def share_found(text: str, within: str) -> float:
    """The share of the text's words that are there. A text with no words is always there."""
    words = words_in(text)
    return len([word for word in words if word in within]) / len(words) if words else 1


def holds(within: str, text: str) -> bool:
    return text.strip() in within or share_found(text, within) >= MOST_OF_IT


def one_line(text: str) -> str:
    return " ".join(text.split())

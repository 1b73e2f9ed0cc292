"""Tell whether one text is in another, in any alphabet, however it was numbered or escaped."""

import html
import re

ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|[nrt])")
# JSON writes a character beyond U+FFFF as two escapes, so those are left out on both sides.
NO_LETTER_OR_DIGIT = re.compile(r"[\W_\U00010000-\U0010ffff]+")
PIECE = 8  # Characters. Few pieces of this length turn up by chance.
EDGE = 2000  # Of a long text, only this many characters at each end are looked for.
MOST_OF_IT = 0.8


def bare(text: str) -> str:
    r"""Only its letters and digits: 'Caf\u00e9, no. 12' becomes 'Caféno12'."""
    text = ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " ", text)
    return NO_LETTER_OR_DIGIT.sub("", html.unescape(text))


def letters(text: str) -> str:
    """Without the digits too, which differ from one clock or line number to the next."""
    return re.sub(r"\d+", "", bare(text))


def share_found(text: str, within: str) -> float:
    """How much of the text is there, from 0 to 1. Each line is looked for in pieces."""
    if text.strip() in within:
        return 1
    ends = text if len(text) <= 2 * EDGE else f"{text[:EDGE]}\n{text[-EDGE:]}"
    pieces = set()
    for line in filter(None, map(bare, ends.splitlines())):
        pieces |= {line[: end + PIECE][-PIECE:] for end in range(0, len(line), PIECE)}
    there = bare(within)
    return len([piece for piece in pieces if piece in there]) / len(pieces) if pieces else 0


def holds(within: str, text: str) -> bool:
    return share_found(text, within) >= MOST_OF_IT


def holds_in_order(within: str, parts: list[str]) -> bool:
    rest = bare(within)
    for part in filter(None, map(bare, parts)):
        _, found, rest = rest.partition(part)
        if not found:
            return False
    return True


def mentions(within: str, name: str) -> bool:
    """As a whole name or number: 529 is in 'HTTP 529', and not in '0.529 s'."""
    pattern = rf"(?<!\w)(?<!\d[.,]){re.escape(name)}(?!\w|[.,]\d)"
    return bool(name and re.search(pattern, within, re.ASCII))


def one_line(text: str) -> str:
    return " ".join(text.split())

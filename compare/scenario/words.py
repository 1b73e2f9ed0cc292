"""Tell whether one text is in another, in any alphabet, however it was numbered or escaped."""

import html
import re

ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|[nrt])")
# JSON writes a character beyond U+FFFF as two escapes, so those are left out on both sides.
NO_LETTER_OR_DIGIT = re.compile(r"[\W_\U00010000-\U0010ffff]+")
PIECE = 8  # Characters. Few pieces of this length turn up by chance.
EDGE = 2000  # Of a long text, only this many characters at each end are looked for.
MOST_OF_IT = 0.8


def unescaped(text: str) -> str:
    return ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " ", text)


def bare(text: str) -> str:
    r"""Only its letters and digits: 'Caf\u00e9, no. 12' becomes 'Caféno12'."""
    return NO_LETTER_OR_DIGIT.sub("", html.unescape(unescaped(text)))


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
    """If the parts lie apart and the last comes twice, the first may be only a log of it."""
    there, wanted = bare(within), list(filter(None, map(bare, parts)))
    if "".join(wanted) in there:
        return True
    places = [there.find(part) for part in wanted]
    return min(places) >= 0 and places == sorted(places) and there.count(wanted[-1]) == 1


def mentions(within: str, name: str) -> int:
    """How often, as a whole name or number: 529 is in 'HTTP 529', and not in '0.529 s'."""
    pattern = rf"(?<!\w)(?<!\d[.,]){re.escape(name)}(?!\w|[.,]\d)"
    return len(re.findall(pattern, unescaped(within), re.ASCII)) if name else 0


def one_line(text: str) -> str:
    return " ".join(text.split())

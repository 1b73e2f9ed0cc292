"""Blank known secrets in all that a run stores. The views read nothing else."""

import base64
import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, quote_plus

# A record's own vocabulary, such as "role": "assistant", stays even if a variable has that value.
FIXED_KEYS = {"type", "role", "stop_reason", "effort", "display", "kind", "ending", "origin"}
FIXED_KEYS |= {"exit", "outcome", "reason", "verdict", "mode", "family", "side", "sandbox"}
FIXED_WORD = re.compile(r"[a-z_-]+")
START_OF_A_TOKEN = re.compile(r"[\w+/=.~%-]{0,2000}")


class Blanker:
    def __init__(self, secrets: Mapping[str, str]) -> None:
        """`secrets` maps each value to its name: {"hunter2": "DB_PASSWORD"} gives [DB_PASSWORD]."""
        self.labels = {
            form: f"[{name}]"
            for value, name in secrets.items()
            for form in spellings(value)
            if is_distinctive(form)
        }
        longest_first = sorted(self.labels, key=len, reverse=True)
        self.pattern = re.compile("|".join(map(re.escape, longest_first)))

    def text(self, text: str) -> str:
        if not any(form in text for form in self.labels):  # Far quicker than the pattern.
            return text
        return self.pattern.sub(lambda found: self.labels[found[0]], text)

    def data(self, value: Any, key: str = "") -> Any:
        """A copy of JSON data, with each secret blanked at any depth."""
        if not self.labels:
            return value
        if isinstance(value, dict):
            return {self.unless_fixed(k): self.data(item, k) for k, item in value.items()}
        if isinstance(value, list | tuple):
            items = [self.data(item) for item in value]
            return items if isinstance(value, list) else tuple(items)
        if not isinstance(value, str):
            return value
        if key == "base64":
            return self.text(self.binary_file(value))
        return self.unless_fixed(value) if key in FIXED_KEYS else self.text(value)

    def unless_fixed(self, word: str) -> str:
        return word if FIXED_WORD.fullmatch(word) else self.text(word)

    def binary_file(self, encoded: str) -> str:
        try:
            content = base64.b64decode(encoded, validate=True).decode(errors="surrogateescape")
        except ValueError:  # Some tool's argument has that name.
            return encoded
        blanked = self.text(content).encode(errors="surrogateescape")
        return base64.b64encode(blanked).decode()


def spellings(secret: str) -> set[str]:
    """The ways in which programs print a value: as it is, escaped, encoded, or line by line."""
    if not is_distinctive(secret):
        return set()
    raw = secret.encode(errors="surrogateescape")
    found = {secret, *(line.strip() for line in secret.splitlines())}
    for _ in range(3):  # A log may quote an exception that quotes JSON.
        for text in list(found):
            escaped = json.dumps(text), json.dumps(text, ensure_ascii=False), repr(text)
            found |= {quoted[1:-1] for quoted in escaped}
            found.add(repr(text + '"')[1:-2])  # Beside a double quote, repr escapes single ones.
    in_urls = {quote(raw), quote(raw, safe=""), quote_plus(raw)}
    return found | in_urls | {base64.b64encode(raw).decode()}


def is_distinctive(value: str) -> bool:
    """Values such as 1, true and dummy turn up everywhere, and blanking them would hide nothing."""
    return len(value) >= (8 if value.isalpha() else 6)


def tail(text: str, size: int) -> str:
    """The end of a long text. Half a secret could not be blanked, so the cut splits no token."""
    if len(text) <= size:
        return text
    return START_OF_A_TOKEN.sub("", text[-size:], count=1)

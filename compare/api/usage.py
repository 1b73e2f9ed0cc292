"""Billed tokens: of one request, or added up over many."""

from dataclasses import dataclass

from compare.api.raw import Json, objects

COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


@dataclass(frozen=True)
class Tokens:
    input: int = 0
    cache_write: int = 0
    cache_read: int = 0
    output: int = 0
    estimated: bool = True  # False if a live API counted them.

    @property
    def prompt(self) -> int:
        return self.input + self.cache_write + self.cache_read

    @property
    def total(self) -> int:
        return self.prompt + self.output

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(
            self.input + other.input,
            self.cache_write + other.cache_write,
            self.cache_read + other.cache_read,
            self.output + other.output,
            self.estimated,
        )

    def as_usage(self) -> Json:
        """In the API's own words."""
        counts = (self.input, self.cache_write, self.cache_read, self.output)
        return dict(zip(COUNTS, counts, strict=True))


def tokens_in(usage: Json | None) -> Tokens:
    total = Tokens()
    for part in billed_parts(usage or {}):
        input, cache_write, cache_read, output = (part.get(key) or 0 for key in COUNTS)
        total += Tokens(input, cache_write, cache_read, output)
    return total


def billed_parts(usage: Json) -> list[Json]:
    """What the API does on its own side, such as a compaction, is billed only in `iterations`.

    The speed and the region, which are given once, hold for each. Searches go with the last.
    """
    if not (iterations := objects(usage.get("iterations"))):
        return [usage]
    terms = {key: usage[key] for key in ("speed", "inference_geo") if key in usage}
    parts = [terms | part for part in iterations]
    if usage.get("server_tool_use"):
        parts[-1]["server_tool_use"] = usage["server_tool_use"]
    return parts

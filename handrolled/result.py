"""What both agents return for a prompt."""

import operator
from dataclasses import astuple, dataclass, field
from typing import Any


@dataclass
class Usage:
    input: int = 0
    cache_write: int = 0
    cache_read: int = 0
    output: int = 0

    def add(self, usage: Any) -> None:
        """Add the `usage` of one of the API's replies."""
        # If the API has compacted, only `iterations` has all that was billed.
        for part in map(dict, getattr(usage, "iterations", None) or [usage]):
            self.input += part["input_tokens"]
            self.cache_write += part.get("cache_creation_input_tokens") or 0
            self.cache_read += part.get("cache_read_input_tokens") or 0
            self.output += part["output_tokens"]

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(operator.add, astuple(self), astuple(other)))

    def __sub__(self, other: "Usage") -> "Usage":
        return Usage(*map(operator.sub, astuple(self), astuple(other)))


@dataclass
class ToolUse:
    name: str
    input: dict[str, Any]
    content: Any = ""  # Text, or the API's blocks for a picture.
    is_error: bool = False


@dataclass
class Step:
    """One reply of the model, and the tools that it called."""

    text: str = ""
    stop_reason: str | None = None
    tools: list[ToolUse] = field(default_factory=list)


@dataclass
class Result:
    output: str = ""
    completed: bool = False
    reason: str | None = None  # Why it is not completed.
    steps: list[Step] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    error: str | None = None

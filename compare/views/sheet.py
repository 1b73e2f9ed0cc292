"""A table as text in cells, which the terminal, Markdown and the report each draw their way."""

from dataclasses import dataclass, field


@dataclass
class Sheet:
    title: str
    headers: list[str]
    rows: list[list[str]]
    numbers: range = range(0)  # The columns to align right.
    notes: list[str] = field(default_factory=list)

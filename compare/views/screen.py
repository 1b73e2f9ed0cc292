"""Lay text out for a terminal. Every word passes through `wrap`, which makes it safe to print."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from compare.analysis.patches import patch
from compare.views import text

Line = tuple[str, str]  # Words, and their style.
STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33"}
PATCH_LINES = 40


@dataclass
class Screen:
    width: int
    colour: bool
    full: bool

    def paint(self, words: str, style: str) -> str:
        return f"\x1b[{STYLES[style]}m{words}\x1b[0m" if self.colour and style else words

    def wrap(self, words: str, room: int) -> Iterator[str]:
        for line in text.visible(words).expandtabs(4).split("\n"):
            while cell_len(line[: room + 1]) > room or len(line) > 2 * room:
                head = chop_cells(line[: 2 * room], room)[0]
                space = head.rfind(" ", room // 2) if line[len(head) :][:1] != " " else -1
                head = head[:space] if space > 0 else head
                yield head
                line = line[len(head) :].removeprefix(" ")
            yield line

    def across(self, words: str, style: str = "") -> Iterator[str]:
        return (self.paint(line, style) for line in self.wrap(words, self.width))

    def rule(self, words: str, style: str = "bold") -> str:
        words = f"── {text.one_line(words)} "
        return self.paint(words + "─" * (self.width - cell_len(words)), style)

    @property
    def lane(self) -> int:
        return (self.width - 3) // 2

    def lanes(self, left: list[Line], right: list[Line], mark: str = "│") -> Iterator[str]:
        ours, theirs = (
            [(part, style) for words, style in side for part in self.wrap(words, self.lane)]
            for side in (left, right)
        )
        for (a, a_style), (b, b_style) in zip_longest(ours, theirs, fillvalue=("", "")):
            gap = " " * (self.lane - cell_len(a))
            yield f"{self.paint(a, a_style)}{gap} {mark} {self.paint(b, b_style)}".rstrip()
            mark = "│"

    def patch(self, ours: list[str], theirs: list[str]) -> Iterator[str]:
        lines = patch(ours, theirs)
        shown = lines if self.full else lines[:PATCH_LINES]
        for line in shown:
            if line == "@":
                yield self.paint("  ⋯", "dim")
                continue
            words = line[1:] if self.full else text.clipped(line[1:], 4 * self.width)
            style = {"-": "red", "+": "green"}.get(line[0], "dim")
            yield from (
                self.paint(f"{line[0]} {part}".rstrip(), style)
                for part in self.wrap(words, self.width - 2)
            )
        if hidden := len(lines) - len(shown):
            yield self.paint(f"  ⋯ {text.counted(hidden, 'more line')} (--full shows them)", "dim")

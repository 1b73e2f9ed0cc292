"""Lay text out for a terminal, with Rich. All of it is made safe to print first."""

import io

from rich.console import Console, RenderableType
from rich.rule import Rule
from rich.table import Column, Table
from rich.text import Text

from compare.analysis.patches import GAP, patch
from compare.views import text

PATCH_LINES = 40
PATCH_STYLES = {"-": "red", "+": "green", " ": "dim"}
GUTTER = " │ "


def styled(words: str, style: str = "") -> Text:
    return Text(text.visible(words).expandtabs(4), style)


class Screen:
    def __init__(self, width: int, colour: bool = False, full: bool = False) -> None:
        self.width = width
        self.full = full  # Fold nothing.
        self._output = io.StringIO()
        self._console = Console(
            file=self._output,
            width=width,
            height=24,
            color_system="standard" if colour else None,
            force_jupyter=False,
        )

    def result(self) -> str:
        return "".join(f"{line.rstrip()}\n" for line in self._output.getvalue().split("\n")[:-1])

    def show(self, item: RenderableType) -> None:
        self._console.print(item)

    def line(self, words: str = "", style: str = "") -> None:
        self.show(styled(words, style))

    def centred(self, words: str, style: str = "") -> None:
        self._console.print(styled(words, style), justify="center")

    def rule(self, words: str, style: str = "bold") -> None:
        self.show(Rule(styled(f"── {text.one_line(words)}", style), style=style, align="left"))

    def wrap(self, words: Text, width: int) -> list[Text]:
        return list(words.wrap(self._console, width, overflow="fold"))

    def lane_width(self, lanes: int) -> int:
        return (self.width - len(GUTTER) * (lanes - 1)) // lanes

    def lanes(self, columns: list[list[Text]], mark: str = "│") -> None:
        """One column at full width, or two with `mark` between them on the first line."""
        width = self.lane_width(len(columns))
        wrapped = [[line for words in c for line in self.wrap(words, width)] for c in columns]
        cells, widths = [Text("\n").join(lines) for lines in wrapped], [width] * len(columns)
        if len(columns) == 2:
            marks = [f" {mark} "] + [GUTTER] * (max(map(len, wrapped)) - 1)
            cells.insert(1, Text("\n".join(marks)))
            widths.insert(1, len(GUTTER))
        grid = Table.grid(*(Column(width=width, overflow="fold") for width in widths))
        grid.add_row(*cells)
        self.show(grid)

    def patch(self, left: list[str], right: list[str]) -> None:
        self.signed_lines(patch(left, right))

    def signed_lines(self, lines: list[str]) -> None:
        """Each starts with -, + or a space."""
        shown = lines if self.full else lines[:PATCH_LINES]
        signed = []
        for line in shown:
            if line == GAP:
                signed.append(Text("  ⋯", "dim"))
                continue
            sign, words = line[0], line[1:]
            words = words if self.full else text.clipped(words, 4 * self.width)
            for part in self.wrap(styled(words), self.width - 2):
                signed.append(Text(f"{sign} {part}", PATCH_STYLES[sign]))
        self._console.print(Text("\n").join(signed), soft_wrap=True)
        if hidden := len(lines) - len(shown):
            self.line(f"  ⋯ {text.counted(hidden, 'more line')} (--full shows them)", "dim")

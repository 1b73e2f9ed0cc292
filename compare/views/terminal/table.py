"""A run's tables, for a terminal."""

from rich.box import Box
from rich.cells import cell_len
from rich.table import Table

from compare.analysis import headline
from compare.store.run import Run
from compare.views import answer, sheets, text
from compare.views.remarks import remarks
from compare.views.sheet import Sheet
from compare.views.terminal.screen import Screen, styled

WIDTH = 100
GAP = 2  # Between columns.
# Rich's eight rows of box characters. Only the one under the headers is drawn.
UNDERLINED = Box("    \n    \n -  \n    \n    \n    \n    \n    \n", ascii=True)


def as_table(run: Run, width: int = WIDTH) -> str:
    screen = Screen(width)
    screen.line(text.mode(run))
    for sheet in sheets.all_of(run):
        screen.line()
        screen.line(text.one_line(sheet.title))
        screen.show(table_of(sheet, width))
        for note in sheet.notes:
            screen.line(note)
    for remark in remarks(run):
        screen.line()
        screen.line(remark)
    if headline_words := " ".join(answer.sentences(run, headline.of(run))):
        screen.line()
        screen.line(headline_words)
    return screen.result()


def table_of(sheet: Sheet, width: int) -> Table:
    rows = [[text.one_line(cell) for cell in row] for row in (sheet.headers, *sheet.rows)]
    table = Table(box=UNDERLINED, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for index, widest in enumerate(column_widths(rows, sheet.numbers, width)):
        is_number = index in sheet.numbers
        table.add_column(
            styled(rows[0][index]),
            justify="right" if is_number else "left",
            max_width=widest,
            no_wrap=is_number,
            overflow="fold",
        )
    for row in rows[1:]:
        table.add_row(*map(styled, row))
    return table


def column_widths(rows: list[list[str]], numbers: range, width: int) -> list[int]:
    """While the table is too wide, cells break at their spaces, from the last column back."""
    columns = list(zip(*rows, strict=True))
    widths = [max(map(cell_len, column)) for column in columns]
    for index in reversed(range(len(columns))):
        excess = sum(widths) + GAP * (len(widths) - 1) - width
        if excess > 0 and index not in numbers:
            words = (word for cell in columns[index] for word in cell.split(" "))
            widths[index] = max(widths[index] - excess, *map(cell_len, words))
    return widths

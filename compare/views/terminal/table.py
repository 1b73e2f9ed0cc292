"""A run's tables, for a terminal."""

from rich.box import Box
from rich.cells import cell_len
from rich.table import Table

from compare.store.run import Run
from compare.views import sheets, text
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
    return screen.result()


def table_of(sheet: Sheet, width: int) -> Table:
    """If it is too wide, cells break at their spaces, and the last column takes what is left."""
    rows = [[text.one_line(cell) for cell in row] for row in (sheet.headers, *sheet.rows)]
    columns = list(zip(*rows, strict=True))
    is_too_wide = sum(max(map(cell_len, column)) + GAP for column in columns) - GAP > width
    table = Table(box=UNDERLINED, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for index, column in enumerate(columns):
        is_number = index in sheet.numbers
        breaks = is_too_wide and not is_number and index < len(columns) - 1
        longest_word = max(cell_len(word) for cell in column for word in cell.split(" "))
        table.add_column(
            styled(column[0]),
            justify="right" if is_number else "left",
            max_width=longest_word if breaks else None,
            no_wrap=is_number,
            overflow="fold",
        )
    for row in rows[1:]:
        table.add_row(*map(styled, row))
    return table

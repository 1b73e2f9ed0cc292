"""Print a run as terminal tables, Markdown, JSON or CSV."""

import csv
import io
import json
import re
import textwrap

from tabulate import tabulate

from compare.analysis.catalogue import MECHANICS
from compare.store import Run
from compare.views import intervals, sheets, text
from compare.views.remarks import remarks
from compare.views.sheets import Sheet

WIDTH = 100


def all_sheets(run: Run) -> list[Sheet]:
    found = [
        sheets.scenarios(run),
        *intervals.sheets(run),
        sheets.mechanics(run),
        sheets.overhead(run),
    ]
    return [sheet for sheet in found if sheet.rows]


def laid_out(sheet: Sheet, headers: list[str], rows: list[list[str]], style: str) -> str:
    aligned = ["right" if i in sheet.numbers else "left" for i in range(len(headers))]
    table = tabulate(rows, headers, style, disable_numparse=True, colalign=aligned)
    return "\n".join(line.rstrip() for line in table.splitlines())


def fitted(sheet: Sheet, width: int) -> str:
    """Wrap the columns that have the most to spare, until the table fits."""
    cells = [[text.one_line(cell) for cell in row] for row in (sheet.headers, *sheet.rows)]
    columns = list(zip(*cells, strict=True))
    widths = [max(len(column[0]) + 2, *map(len, column)) for column in columns]
    # A column can narrow to its longest word. After that, names break at _ + and -.
    for breaks in (r" ", r"[ _+-]"):
        least = [
            widths[i]
            if i in sheet.numbers
            else max(
                len(word) + 2 * (n == 0) + (breaks != " ")
                for n, cell in enumerate(column)
                for word in re.split(breaks, cell)
            )
            for i, column in enumerate(columns)
        ]
        while sum(widths) + 2 * len(widths) - 2 > width:
            spare, i = max(
                (now - floor, i) for i, (now, floor) in enumerate(zip(widths, least, strict=True))
            )
            if spare <= 0:
                break
            widths[i] -= 1
    headers = [wrapped(cell, room - 2) for cell, room in zip(cells[0], widths, strict=True)]
    rows = [
        [wrapped(cell, room) for cell, room in zip(row, widths, strict=True)] for row in cells[1:]
    ]
    return laid_out(sheet, headers, rows, "simple")


def wrapped(cell: str, room: int) -> str:
    lines = [""]
    for word in cell.split() if len(cell) > room else [cell]:
        for index, part in enumerate(re.split(r"(?<=[_+-])", word) if len(word) > room else [word]):
            joined = f"{lines[-1]}{' ' * (index == 0)}{part}".lstrip()
            lines[-1:] = [joined] if len(joined) <= room or not lines[-1] else [lines[-1], part]
    return "\n".join(lines)


def paragraph(words: str, width: int) -> str:
    lines = text.visible(words).splitlines()
    return "\n  ".join(textwrap.fill(line, width - 2) for line in lines)


def as_table(run: Run, width: int = WIDTH) -> str:
    parts = [paragraph(text.mode(run), width)]
    for sheet in all_sheets(run):
        notes = (paragraph(note, width) for note in sheet.notes)
        parts.append("\n".join([text.one_line(sheet.title), fitted(sheet, width), *notes]))
    return "\n\n".join([*parts, *(paragraph(note, width) for note in remarks(run))]) + "\n"


def markdown_sheet(sheet: Sheet) -> str:
    headers, *rows = ([text.markdown(cell) for cell in row] for row in (sheet.headers, *sheet.rows))
    return "\n\n".join([laid_out(sheet, headers, rows, "pipe"), *map(text.markdown, sheet.notes)])


def as_markdown(run: Run) -> str:
    parts = [f"## {text.markdown(s.title)}\n\n{markdown_sheet(s)}" for s in all_sheets(run)]
    notes = (f"Note: {text.markdown(remark)}" for remark in remarks(run))
    return "\n\n".join([text.markdown(text.mode(run)), *parts, *notes]) + "\n"


def as_json(run: Run) -> str:
    return json.dumps(run.as_json(), indent=1) + "\n"


def as_csv(run: Run) -> str:
    plain = [
        "scenario",
        "agent",
        "repeat",
        "outcome",
        "reason",
        "turns",
        "requests",
        "side_calls",
        "tool_calls",
    ]
    counts = ["input", "cache_write", "cache_read", "output", "total", "estimated"]
    later = ["cost_usd", "cold_cost_usd", "borrowed_cache", "seconds", "answer", "detail"]
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["mode", *plain, *(f"tokens_{name}" for name in counts), *later, *MECHANICS])
    for trial in run.trials:
        row = [run.mode, *(getattr(trial, name) for name in plain)]
        row += [getattr(trial.tokens, name) for name in counts]
        row += [getattr(trial, name) for name in later]
        row += [found.verdict if (found := trial.mechanics.get(m)) else "" for m in MECHANICS]
        writer.writerow(map(text.spreadsheet, row))
    return out.getvalue()


FORMATS = {"table": as_table, "markdown": as_markdown, "json": as_json, "csv": as_csv}

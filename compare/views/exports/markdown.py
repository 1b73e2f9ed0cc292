"""A run's tables, as Markdown."""

import re

from tabulate import tabulate

from compare.analysis import headline
from compare.store.run import Run
from compare.views import answer, sheets, text
from compare.views.remarks import remarks
from compare.views.sheet import Sheet

# What Markdown would act on. An underscore inside a word is harmless.
SPECIAL = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")


def render(run: Run) -> str:
    parts = [escaped(text.mode(run))]
    parts += [f"## {escaped(sheet.title)}\n\n{table(sheet)}" for sheet in sheets.all_of(run)]
    parts += [f"Note: {escaped(remark)}" for remark in remarks(run)]
    if sentences := answer.sentences(run, headline.of(run)):
        parts.append(f"## In short\n\n{escaped(' '.join(sentences))}")
    return "\n\n".join(parts) + "\n"


def table(sheet: Sheet) -> str:
    headers = [escaped(header) for header in sheet.headers]
    rows = [[escaped(cell) for cell in row] for row in sheet.rows]
    alignment = ["right" if i in sheet.numbers else "left" for i in range(len(headers))]
    drawn = tabulate(rows, headers, "pipe", disable_numparse=True, colalign=alignment)
    return "\n\n".join([drawn, *map(escaped, sheet.notes)])


def escaped(words: str) -> str:
    return SPECIAL.sub(r"\\\g<0>", text.one_line(words))

"""Fill a page's template, with its styles and scripts inside it."""

import ast
import base64
import gzip
import json
from functools import cache
from itertools import dropwhile
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from compare.analysis.events import Event
from compare.api.raw import Json
from compare.store.run import Run
from compare.views import text

ASSETS = Path(__file__).parent / "assets"
EVENT_TEXT = 6000


class CodeLine(NamedTuple):
    number: int
    indent: int
    html: Markup


def fill(template: str, run: Run, **values: Any) -> str:
    pages = Environment(
        loader=FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers = {"asset": asset, "listing": listing, "marks": text.MARKS, "counted": text.counted}
    facts = {"run": run, "mode": text.mode(run), "versions": text.versions(run)}
    return pages.get_template(template).render(**helpers, **facts, **values)


def asset(name: str) -> Markup:
    return Markup((ASSETS / name).read_text(encoding="utf-8"))


@cache
def listing(source: str, from_top: bool = True) -> list[CodeLine]:
    """Highlighted lines. Without `from_top`, from the first one below the imports."""
    plain = source.splitlines()
    coloured = highlight(source, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    lines = [
        CodeLine(n, len(line) - len(line.lstrip()), Markup(html))
        for n, (line, html) in enumerate(zip(plain, coloured.splitlines(), strict=False), 1)
    ]
    imports = [n for n in ast.parse(source).body if isinstance(n, ast.Import | ast.ImportFrom)]
    rest = lines[0 if from_top or not imports else imports[-1].end_lineno :]
    return list(dropwhile(lambda line: not plain[line.number - 1], rest))


def event_data(event: Event) -> Json:
    shown = text.visible(text.clipped(event.text, EVENT_TEXT))
    return vars(event) | {"text": shown, "is_a_request": event.is_a_request}


def packed(data: Json) -> str:
    """Compressed, for the page to open only when it is looked at."""
    return base64.b64encode(gzip.compress(json.dumps(data).encode(), 4, mtime=0)).decode()

"""The parts of the docs that come from a real run. `make docs` rewrites them."""

import json
import re
import tempfile
from dataclasses import replace

import compare
from compare.analysis import matrix
from compare.scenario.model import Task
from compare.views import sheets, table
from compare.views.pages import headline
from tests.support import ROOT

AGENTS = ["handrolled", "sdk", "handrolled+all", "sdk-stock"]
SHOWN = ("overload", "context_overflow", "parallel_calls", "fatal_error", "oversized_result_tail")
BLOCK = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def narrowed(run, scenarios):
    part = compare.open_run(run.folder)
    part.agents, part.scenarios = AGENTS[:2], {name: run.scenarios[name] for name in scenarios}
    return part


def blocks(run):
    head, sizes = headline.of(run), matrix.overheads(run)
    stock = sum(sizes["sdk-stock"].values()) - sum(sizes["handrolled"].values())
    return {
        "table": f"```text\n{table.fitted(sheets.scenarios(narrowed(run, SHOWN)), 110)}\n```",
        "headline": (
            f"Of {len(head.rows)} mechanics, the SDK handles **{len(head.behind)}** that the loop "
            f"does not, and the loop handles **{len(head.ahead)}** that the SDK does not.\n"
            f"Adding the SDK's {len(head.behind)} by hand takes "
            f"**{sum(head.upgrades.values())} more lines**. The SDK sends about "
            f"**{round(head.extra_tokens, -1):,} more tokens** with each request,\n"
            f"or {round(stock, -2):,} more with its stock tools and prompt."
        ),
        "matrix": table.markdown_sheet(sheets.mechanics(run)),
        "overhead": table.markdown_sheet(replace(sheets.overhead(run), notes=[])),
    }


def files(run):
    """Each generated file, and what it should hold."""
    made = blocks(run)
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | Task.model_json_schema()
    yield ROOT / "scenarios/schema.json", json.dumps(schema, indent=1) + "\n"
    for path in (ROOT / "README.md", ROOT / "docs/mechanics.md"):
        yield path, BLOCK.sub(lambda m: f"{m[1]}{made[m[2]]}\n{m[3]}", path.read_text())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for path, text in files(compare.run(agents=AGENTS, out=folder)):
            path.write_text(text)

"""The parts of the docs that come from a real run, and the stored runs. `make docs` writes them."""

import json
import re
import tempfile
import textwrap
from dataclasses import replace

import compare
from compare.analysis import headline, matrix
from compare.api import models
from compare.mechanics import MECHANICS
from compare.scenario.format import Task
from compare.views import sheets
from compare.views.exports import markdown
from compare.views.sheet import Sheet
from compare.views.terminal import table
from compare.views.terminal.screen import Screen
from tests import records
from tests.mechanics import cases
from tests.support import ROOT

AGENTS = ["handrolled", "sdk", "handrolled+all", "sdk-stock"]
SHOWN = ("overload", "context_overflow", "parallel_calls", "fatal_error", "oversized_result_tail")
BLOCK = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def narrowed(run, scenarios):
    part = compare.open_run(run.folder)
    part.agents, part.scenarios = AGENTS[:2], {name: run.scenarios[name] for name in scenarios}
    return part


def sample_table(run):
    screen = Screen(100)
    screen.show(table.table_of(sheets.scenarios(narrowed(run, SHOWN)), 100))
    return f"```text\n{screen.result()}```"


def definitions():
    lines, group = [], None
    for name, mechanic in MECHANICS.items():
        if mechanic.place[0] != group:
            group = mechanic.place[0]
            lines.append(f"\n### {group.name.title()}\n")
        said = " ".join(f"- **`{name}`**: {mechanic.trigger}. {mechanic.description}".split())
        lines.append(textwrap.fill(said, 100, subsequent_indent="  ", break_on_hyphens=False))
    return "\n".join(lines).strip()


def model_table():
    rows = [
        [
            ", ".join(name.removeprefix("claude-") for name in row.names) or "any other",
            *(f"{n:,}" for n in (row.window, row.output_limit, row.cache_minimum)),
            f"{row.tool_prompt}; {row.forced_tool_prompt}",
            row.tokenizer,
            ", ".join(row.refuses),
            row.source,
            row.assumed,
        ]
        for row in (*models.MODELS, models.UNKNOWN)
    ]
    headers = ["models", "window", "output limit", "cache minimum", "tool-use prompt; forced"]
    return markdown.table(Sheet("", [*headers, "tokenizer", "refuses", "source", "assumed"], rows))


def research_costs(run):
    """In USD, for the five research tasks together."""
    names = [name for name in run.scenarios if name.startswith("research_")]
    return {agent: sum(run.trial(name, agent).cost_usd for name in names) for agent in run.agents}


def blocks(run):
    costs = research_costs(run)
    head, sizes = headline.of(run), matrix.overheads(run)
    stock = sum(sizes["sdk-stock"].values()) - sum(sizes["handrolled"].values())
    return {
        "table": sample_table(run),
        "headline": (
            f"Of {len(head.rows)} mechanics, the SDK handles **{len(head.behind)}** that the loop "
            f"does not, and the loop handles **{len(head.ahead)}** that the SDK does not.\n"
            f"Adding the SDK's {len(head.behind)} by hand takes "
            f"**{sum(head.upgrades.values())} more lines**. The SDK sends about "
            f"**{round(head.extra_tokens, -1):,} more tokens** with each request,\n"
            f"or {round(stock, -2):,} more with its stock tools and prompt. It also caches, so five "
            f"research tasks cost\n${costs['sdk']:.4f} on the SDK, ${costs['handrolled']:.4f} on the "
            f"loop, and ${costs['handrolled+all']:.4f} on the loop with its upgrades."
        ),
        "matrix": markdown.table(sheets.mechanics(run)),
        "overhead": markdown.table(replace(sheets.overhead(run), notes=[])),
        "models": model_table(),
        "definitions": definitions(),
    }


def files(run):
    """Each generated file, and what it should hold."""
    made = blocks(run)
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | Task.model_json_schema()
    yield ROOT / "scenarios/schema.json", json.dumps(schema, indent=1) + "\n"
    for path in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        yield path, BLOCK.sub(lambda m: f"{m[1]}{made[m[2]]}\n{m[3]}", path.read_text())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        run = compare.run(agents=AGENTS, out=f"{folder}/bundled")
        for path, text in files(run):
            path.write_text(text)
        records.store(run, "bundled", AGENTS[:3])
        records.store(cases.run(f"{folder}/habits"), "habits", ["agent"])

"""The parts of the docs that come from a real run, and the stored runs. `make docs` writes them."""

import ast
import inspect
import json
import re
import shutil
import tempfile
import textwrap
from dataclasses import replace
from itertools import pairwise

import compare
from compare.agents.registry import ADAPTERS
from compare.analysis import costs, headline, unsimulated
from compare.api import models
from compare.mechanics import MECHANICS
from compare.scenario.format import Task
from compare.scenario.yaml.validation import Strict
from compare.views import answer, cost_sheets, sheets
from compare.views.exports import markdown
from compare.views.sheet import Sheet
from compare.views.terminal import table
from compare.views.terminal.screen import Screen
from tests import records
from tests.mechanics import cases
from tests.support import ROOT

AGENTS = ["handrolled", "sdk", "handrolled+all", "sdk-bare", "sdk-stock"]
SHOWN = ("overload", "context_overflow", "parallel_calls", "permission", "multi_turn")
BLOCK = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def narrowed(run, scenarios, agents=AGENTS[:2]):
    part = compare.open_run(run.folder)
    part.agents, part.scenarios = agents, {name: run.scenarios[name] for name in scenarios}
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


def unsimulated_table():
    lines = [
        f"| {feature} | {', '.join(f'`{name}`' for name in mechanics)} |"
        for feature, mechanics in unsimulated.FEATURES.items()
    ]
    return "\n".join(["| Feature | Mechanics |", "|---|---|", *lines])


def sdk_settings():
    """The upgrades that are for no mechanic, each with the first line of its docstring."""
    rows = [
        [f"+{name}", str(file.lines), ast.get_docstring(ast.parse(file.text)).splitlines()[0]]
        for name, file in ADAPTERS["sdk"].code().upgrades.items()
        if not file.mechanics
    ]
    return markdown.table(Sheet("", ["upgrade", "lines", "what it does"], rows, range(1, 2)))


def blocks(run):
    main = narrowed(run, run.scenarios, AGENTS[:4])
    sentences = answer.sentences(main, headline.of(main))
    spending = cost_sheets.summary(run, costs.ordinary_tasks(run))
    return {
        "table": sample_table(run),
        "headline": textwrap.fill(
            markdown.escaped(" ".join(sentences)), 100, break_on_hyphens=False
        ),
        "matrix": markdown.table(sheets.mechanics(main)),
        "overhead": markdown.table(replace(sheets.overhead(run), notes=[])),
        "costs": markdown.table(replace(spending, notes=[])),
        "sdk_settings": sdk_settings(),
        "models": model_table(),
        "unsimulated": unsimulated_table(),
        "definitions": definitions(),
    }


def time_alone(run, folder):
    """Trials that share the cores start slowly, so the published ones are run one at a time."""
    quiet = compare.run(costs.ordinary_tasks(run), AGENTS, jobs=1, out=folder)
    for trial in quiet.trials:
        name = f"trials/{trial.scenario}/{trial.agent}.1.jsonl"
        shutil.copy(quiet.folder / name, run.folder / name)
    return compare.open_run(run.folder)


def described(schema):
    """With the docstring under each field as its description."""
    for model in Strict.__subclasses__():
        own = schema if model is Task else schema["$defs"].get(model.__name__)
        body = ast.parse(inspect.getsource(model)).body[0].body if own else []
        for field, after in pairwise(body):
            if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr):
                key = model.model_fields[field.target.id].alias or field.target.id
                own["properties"][key]["description"] = after.value.value
    return schema


def files(run):
    """Each generated file, and what it should hold."""
    made = blocks(run)
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | described(
        Task.model_json_schema()
    )
    yield ROOT / "scenarios/schema.json", json.dumps(schema, indent=1) + "\n"
    for path in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        yield path, BLOCK.sub(lambda m: f"{m[1]}{made[m[2]]}\n{m[3]}", path.read_text())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        run = compare.run(agents=AGENTS, out=f"{folder}/bundled")
        run = time_alone(run, f"{folder}/quiet")
        for path, text in files(run):
            path.write_text(text)
        records.store(run, "bundled", AGENTS[:4])
        records.store(cases.run(f"{folder}/habits"), "habits", ["agent"])

"""Run the frameworks in docs/field, and write their matrix into docs/field.md: `make field`.

With the folder of such a run as its argument, it only writes the matrix.
"""

import re
import sys

import compare
from compare.views.exports import markdown
from compare.views.sheets import mechanics
from tests.support import ROOT

PAGE = ROOT / "docs/field.md"
AGENTS = [
    "tool-runner",
    "tool-runner-js",
    "langchain",
    "openai-agents",
    "pydantic-ai",
    "smolagents",
]

# The mechanics that one prompt and two plain text tools put to the framework, and not to our tools.
ROWS = [
    "tool_dispatch",
    "parallel_calls",
    "unknown_tool",
    "bad_arguments",
    "turn_limit",
    "cost_limit",
    "rate_limit",
    "overload",
    "broken_connection",
    "stalled_request",
    "fatal_error",
    "truncated_answer",
    "truncated_call",
    "refusal",
    "empty_reply",
    "thinking_blocks",
    "stop_mismatch",
    "context_overflow",
    "prompt_caching",
]

# These verdicts would come from the workbench. The page says why.
WITHHELD = {
    ("rate_limit", "smolagents"),  # It waits for longer than our deadline.
    ("thinking_blocks", "openai-agents"),  # The scripted model thinks without being asked to.
    ("thinking_blocks", "smolagents"),
}
NOTES = [
    "✓ handled   ! reported   ✗ missed   · no verdict",
    "A cell is the worst verdict, and says in how many trials if not in all.",
]


def scenarios() -> list[str]:
    """Those named for a row, such as overload_once. A `_just_under` one triggers nothing."""
    names = sorted(path.stem for path in (ROOT / "scenarios").glob("*.yaml"))
    about_a_row = [name for name in names if name.startswith(tuple(ROWS))]
    return [name for name in about_a_row if not name.endswith("_just_under")]


def matrix(run: "compare.Run") -> str:
    sheet = mechanics(run)
    found = {row[0]: dict(zip(sheet.headers, row, strict=True)) for row in sheet.rows}
    for mechanic, agent in WITHHELD:
        found[mechanic][agent] = "·"
    sheet.headers = ["mechanic", *AGENTS]
    sheet.rows = [[name, *(found[name][agent] for agent in AGENTS)] for name in ROWS]
    sheet.notes = NOTES
    return markdown.table(sheet)


def main() -> None:
    if sys.argv[1:]:
        run = compare.open_run(sys.argv[1])
    else:
        run = compare.run(scenarios(), [ROOT / f"docs/field/{name}.yaml" for name in AGENTS])
    print(f"Stored in {run.folder}.")
    block = f"<!-- field -->\n{matrix(run)}\n<!-- end of field -->"
    pattern = re.compile("<!-- field -->.*<!-- end of field -->", re.DOTALL)
    PAGE.write_text(pattern.sub(lambda _: block, PAGE.read_text()))


if __name__ == "__main__":
    main()

"""Run the frameworks in docs/field, and write their matrix into docs/field.md: `make field`.

With the folder of such a run as its argument, it only writes the matrix.
"""

import re
import sys

import compare
from compare.analysis.rejudge import rejudge
from compare.views import sheets
from compare.views.exports import markdown
from tests.support import ROOT

PAGE = ROOT / "docs/field.md"

if __name__ == "__main__":
    agents = sorted((ROOT / "docs/field").glob("*.yaml"))
    run = compare.open_run(sys.argv[1]) if sys.argv[1:] else compare.run(agents=agents)
    run.trials[:] = [rejudge(run, trial).trial for trial in run.trials]
    sheet = sheets.mechanics(run)
    # The page says in its own words why some mechanics are not reached.
    sheet.rows = [row for row in sheet.rows if set(row[1:]) != {"·"}]
    sheet.notes = [note for note in sheet.notes if " did not reach " not in note]
    block = f"<!-- field -->\n{markdown.table(sheet)}\n<!-- end of field -->"
    pattern = re.compile("<!-- field -->.*<!-- end of field -->", re.DOTALL)
    PAGE.write_text(pattern.sub(lambda _: block, PAGE.read_text()))
    print(f"Stored in {run.folder}.")

"""agent-compare run"""

import json
import shlex
from argparse import Namespace
from typing import TYPE_CHECKING

from compare import runner
from compare.agents.processes.pool import Pool
from compare.cli import output
from compare.cli.progress import progress_display
from compare.errors import InputError

if TYPE_CHECKING:
    from compare.store.run import Run

PASSED_ON = ("out", "jobs", "model", "live", "repeat", "max_cost", "token_cap", "resume")


def run_command(args: Namespace) -> int:
    """The slow imports wait, so that they overlap with those of the agents' workers."""
    if not args.tolerance >= 0:
        raise InputError("--tolerance must be 0 or more.")
    if args.watch:
        from compare.cli.watching import watch

        watch(args, run_once)
    return run_once(args)


def run_once(args: Namespace, warm: Pool | None = None) -> int:
    baseline = open_baseline(args) if args.baseline else None
    options = {name: getattr(args, name) for name in PASSED_ON}
    with progress_display() as progress:
        run = runner.run(
            args.scenarios, args.agents, progress=progress, latest=True, warm=warm, **options
        )
    print_results(run, args.format)
    print_next_step(run)

    from compare.cli import gate

    return gate.exit_status(run, baseline, args)


def open_baseline(args: Namespace) -> "Run":
    """Before the run starts, so that a useless baseline costs no time or money."""
    from compare.analysis.baseline import check_usable
    from compare.store.run import open_run

    baseline = open_run(args.baseline)
    check_usable(baseline, "live" if args.live else "scripted")
    return baseline


def print_results(run: "Run", form: str) -> None:
    from compare.views.remarks import remarks

    if form == "table":
        from compare.views.terminal import table

        output.show(table.as_table(run, output.width()))
    elif form == "markdown":
        from compare.views.exports import markdown

        output.show(markdown.render(run))
    else:
        from compare.views.exports import spreadsheet

        is_csv = form == "csv"
        output.show(
            spreadsheet.render(run) if is_csv else json.dumps(run.as_json(), indent=1) + "\n"
        )
        for remark in remarks(run):
            output.note(remark)


def print_next_step(run: "Run") -> None:
    from compare.views import sheets

    groups = sheets.by_scenario(run)
    differing = (name for name, group in groups.items() if sheets.differs(group))
    name = shlex.quote(next(differing, next(iter(groups))))
    output.note(f"Stored in {run.folder}. Next: agent-compare diff {name}, report or talk.")

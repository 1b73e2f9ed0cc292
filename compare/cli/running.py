"""agent-compare run"""

import shlex
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from compare import runner
from compare.cli import gate, output
from compare.result import Trial
from compare.runner.options import Progress
from compare.store import Run


def run_command(args: Namespace) -> int:
    names = ("out", "jobs", "model", "live", "repeat", "max_cost", "token_cap", "resume")
    options = {name: getattr(args, name) for name in names}
    earlier = gate.open_baseline(args)
    with progress_bar() as show_progress:

        def progress(trial: Trial | None, done: int, total: int) -> None:
            if trial is None and done:
                output.note(f"{done} of {total} trials were stored before, and are not run again.")
            show_progress(trial, done, total)

        run = runner.run(args.scenarios, args.agents, progress=progress, latest=True, **options)
    print_results(run, args.format)
    return gate.exit_status(run, earlier, args)


def print_results(run: Run, form: str) -> None:
    from compare.views import sheets, table
    from compare.views.remarks import remarks

    output.show(
        table.as_table(run, output.width()) if form == "table" else table.FORMATS[form](run)
    )
    for remark in remarks(run) if form in ("json", "csv") else ():
        output.note(remark)
    groups = sheets.by_scenario(run).items()
    name = next(
        (name for name, group in groups if sheets.differs(group)), next(iter(run.scenarios))
    )
    output.note(
        f"Stored in {run.folder}. Next: agent-compare diff {shlex.quote(name)}, report or talk."
    )


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal. In a log, a line for each tenth."""
    if not sys.stderr.isatty():

        def log(trial: Trial | None, done: int, total: int) -> None:
            if trial and total >= 20 and done * 10 // total > (done - 1) * 10 // total:
                output.note(f"{done}/{total} trials")

        yield log
        return
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn()
    with progress.Progress("trials", *columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda _, done, total: bar.update(task, completed=done, total=total)

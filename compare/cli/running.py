"""agent-compare run"""

import shlex
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from compare import runner
from compare.analysis import baseline
from compare.cli import output
from compare.errors import InputError
from compare.result import Trial
from compare.runner.options import Progress
from compare.store import Run, open_run
from compare.views import text


def run_command(args: Namespace) -> int:
    earlier = open_run(args.baseline) if args.baseline else None
    if earlier:
        baseline.check_comparable(earlier, "live" if args.live else "scripted")
    if not args.tolerance >= 0:
        raise InputError("--tolerance must be 0 or more.")
    names = ("out", "jobs", "model", "live", "repeat", "max_cost", "token_cap", "resume")
    options = {name: getattr(args, name) for name in names}
    with progress_bar() as progress:
        run = runner.run(args.scenarios, args.agents, progress=progress, latest=True, **options)
    print_results(run, args.format)

    worse = baseline.regressions(run, earlier, args.tolerance) if earlier else None
    if args.junit:
        from compare.views import junit

        output.save(args.junit, junit.render(run, worse))
    if worse is not None:
        output.note(f"{text.counted(len(worse), 'regression')} against {args.baseline}.")
        for regression in worse:
            output.note(f"  {regression}")
    if any(trial.outcome == "error" for trial in run.trials):
        return 3
    return 1 if worse else 0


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

"""Show how far a run has got: a bar on a terminal, and in a log, a line for each tenth."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from compare.cli import output
from compare.runner.options import Progress
from compare.store.result import Trial

FEWEST_LOGGED = 20


@contextmanager
def progress_display() -> Iterator[Progress]:
    with ExitStack() as stack:
        draw = stack.enter_context(bar()) if sys.stderr.isatty() else log_tenths

        def progress(trial: Trial | None, done: int, total: int) -> None:
            if trial is None and done:
                output.note(f"{done} of {total} trials were stored before, and are not run again.")
            draw(trial, done, total)

        yield progress


def log_tenths(trial: Trial | None, done: int, total: int) -> None:
    starts_a_tenth = done * 10 // total > (done - 1) * 10 // total
    if trial and total >= FEWEST_LOGGED and starts_a_tenth:
        output.note(f"{done}/{total} trials")


@contextmanager
def bar() -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn()
    console = Console(stderr=True)
    with progress.Progress("trials", *columns, console=console, transient=True) as display:
        task = display.add_task("", total=None)
        yield lambda _, done, total: display.update(task, completed=done, total=total)

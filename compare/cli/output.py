"""Results go to stdout and all else to stderr. A reader that has gone is no error."""

import errno
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from compare.errors import InputError
from compare.store import disk
from compare.views.text import visible


def show(text: str) -> None:
    with suppress(BrokenPipeError):
        sys.stdout.write(text)
        sys.stdout.flush()


def note(text: str) -> None:
    with suppress(OSError):
        print(visible(text), file=sys.stderr, flush=True)


def width(piped: int = 100) -> int:
    """The terminal's, or `piped` in a pipe. COLUMNS overrides both."""
    return max(shutil.get_terminal_size((piped, 24)).columns, 40)


def takes_colour() -> bool:
    return sys.stdout.isatty() and not os.getenv("NO_COLOR") and os.getenv("TERM") != "dumb"


def save(path: Path, text: str) -> None:
    try:
        disk.write(path, text)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None

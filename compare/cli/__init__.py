"""The command line: parse, call one command, and turn what it raises into an exit status."""

import gc
import os
import signal
import sys
import traceback
from argparse import Namespace
from contextlib import suppress
from typing import NoReturn

from compare.cli.arguments import parse
from compare.errors import InputError, WorkbenchError


def main() -> NoReturn:
    gc.set_threshold(100_000)  # Most of what a command makes, it keeps.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = execute(sys.argv[1:])
    with suppress(OSError):
        sys.stderr.flush()
    os._exit(status)  # Everything is written, and taking the interpreter apart is slow.


def execute(argv: list[str]) -> int:
    args = parse(argv)
    try:
        return dispatch(args)
    except InputError as error:
        return complain(str(error), 2)
    except (WorkbenchError, OSError) as error:
        return complain(str(error), 3)
    except KeyboardInterrupt as interrupt:
        return complain(" ".join(["Interrupted.", *getattr(interrupt, "__notes__", [])]), 130)
    except Exception:
        return complain(f"{traceback.format_exc()}This is a fault in agent-compare.", 3)


def dispatch(args: Namespace) -> int:
    """Each branch imports its own module, so that no command pays for another's libraries."""
    if args.command == "run":
        from compare.cli import running

        return running.run_command(args)
    if args.command == "init":
        from compare.cli import init

        init.init_command(args)
    elif args.command in ("list", "check", "new"):
        from compare.cli import authoring

        authoring.COMMANDS[args.command](args)
    else:
        from compare.cli import viewing

        viewing.COMMANDS[args.command](args)
    return 0


def complain(message: str, status: int) -> int:
    from compare.cli.output import note

    note(message)
    return status

"""The command line that both agents share."""

import argparse
import os
import re
import sys
from pathlib import Path

from handrolled.result import Result
from handrolled.settings import Settings

STOPPED = 3  # The exit status for "stopped, and said why".
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def parser(name: str) -> argparse.ArgumentParser:
    about = "Answer a question from the documents in a folder."
    options = argparse.ArgumentParser(f"python -m {name}", description=about)
    options.add_argument("question", nargs="+", help="one or more, in order")
    options.add_argument("--workspace", type=Path, required=True, metavar="DIR")
    options.add_argument("--model", default=Settings.model)
    options.add_argument("--max-turns", type=int, default=Settings.max_turns)
    options.add_argument(
        "--max-cost", type=float, metavar="USD", help="stop once this is spent"
    )
    return options


def parse(
    options: argparse.ArgumentParser,
) -> tuple[argparse.Namespace, Settings]:
    args = options.parse_args()
    if not args.workspace.is_dir():
        options.error(f"--workspace: {args.workspace} is not a folder")
    if not (
        os.getenv("ANTHROPIC_API_KEY") or os.getenv("ANTHROPIC_AUTH_TOKEN")
    ):
        options.error("set ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN")
    try:
        return args, Settings(
            args.model, args.max_turns, cost_usd=args.max_cost
        )
    except ValueError as error:
        options.error(str(error))


def show(result: Result) -> int:
    """Print the answer, and return the exit status."""
    print(CONTROL.sub("\ufffd", result.output))
    if result.completed:
        return 0
    why = f"Not finished ({result.reason}). {result.error or ''}"
    print(CONTROL.sub("\ufffd", why).strip(), file=sys.stderr)
    return STOPPED

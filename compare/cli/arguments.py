"""Every command and option."""

import argparse
import sys
from pathlib import Path
from typing import Any, NoReturn

from compare import defaults
from handrolled.settings import Settings

ABOUT = (
    "Run the same tasks through a hand-rolled agent loop and the Claude Agent SDK, and see what "
    "each one handles. With no arguments, every bundled scenario runs on a scripted model: no "
    "key, no network, no cost."
)
SCENARIO = "a bundled name, a file or a folder (default: every bundled scenario)"


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="agent-compare", description=ABOUT, allow_abbrev=False)
    top.add_argument("--version", action=Version, nargs=0, help="show the version and exit")
    commands = top.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, about: str, reads_run: bool = False) -> Any:
        sub = commands.add_parser(name, help=about, description=about, allow_abbrev=False)
        if reads_run:
            sub.add_argument("--run", type=Path, metavar="DIR", help="default: the latest run")
        return sub.add_argument

    add = command("run", "run scenarios through agents, and print the comparison")
    add("scenarios", nargs="*", metavar="SCENARIO", help=SCENARIO)
    add(
        "--agents",
        default=",".join(defaults.AGENTS),
        metavar="A,B",
        help="one to six of: handrolled, handrolled+UPGRADE, handrolled+all, sdk, sdk-stock, "
        "an agent file (default: %(default)s)",
    )
    add("--format", choices=["table", "markdown", "json", "csv"], default="table")
    add("--out", type=Path, metavar="DIR", help="the run's folder (default: a new one in runs/)")
    add("--jobs", type=int, metavar="N", help="trials at once (default: by cores, or 4 if live)")
    add("--model", default=Settings.model, metavar="ID", help="default: %(default)s")
    add("--live", action="store_true", help="use the real API, which costs money")
    add("--repeat", type=int, default=1, metavar="N", help="run each trial N times")
    add(
        "--max-cost",
        type=float,
        default=defaults.MAX_COST,
        metavar="USD",
        help="cap a live run (default: %(default)g)",
    )
    add("--token-cap", type=int, metavar="N", help="cap a live run's tokens too")
    add("--resume", action="store_true", help="run what --out, or the latest run, still lacks")
    add("--baseline", type=Path, metavar="DIR", help="exit 1 if anything is worse than in that run")
    add(
        "--tolerance",
        type=float,
        default=defaults.TOLERANCE,
        metavar="PCT",
        help="growth in tokens or cost allowed (default: %(default)g)",
    )
    add(
        "--fail-on",
        choices=["missed", "reported"],
        help="exit 1 if any verdict is that bad or worse",
    )
    add("--junit", type=Path, metavar="FILE", help="also write JUnit XML")

    add = command("diff", "show where two agents part on a scenario", reads_run=True)
    add("scenario", metavar="SCENARIO")
    add("--agents", metavar="A,B", help="which two (default: the first two)")
    add("--against", type=Path, metavar="DIR", help="compare one agent with itself in that run")
    add("--request", type=int, metavar="N", help="diff what the two sent for turn N")
    add("--repeat", type=int, default=1, metavar="N", help="which repeat (default: 1)")
    add("--full", action="store_true", help="fold nothing")

    add = command("report", "write a run as one HTML page", reads_run=True)
    add(
        "--out", type=Path, default=Path("report.html"), metavar="FILE", help="default: %(default)s"
    )

    add = command("talk", "write slides that step through a run", reads_run=True)
    add("scenarios", nargs="*", metavar="SCENARIO", help="default: five that tell the story")
    add("--out", type=Path, default=Path("talk.html"), metavar="FILE", help="default: %(default)s")

    add = command("list", "list scenarios")
    add("scenarios", nargs="*", metavar="SCENARIO", help=SCENARIO)
    add = command("check", "check scenarios without running them")
    add("scenarios", nargs="*", metavar="SCENARIO", help=SCENARIO)
    add = command("new", "write NAME.yaml, a scenario to start from")
    add("name", metavar="NAME")

    add = command("script", "print a stored trial as a scripted scenario", reads_run=True)
    add("scenario", metavar="SCENARIO")
    add("--agent", required=True, metavar="A")
    add("--repeat", type=int, default=1, metavar="N", help="which repeat (default: 1)")

    add = command("export", "write each trial as an ATIF trajectory", reads_run=True)
    add("--out", type=Path, required=True, metavar="DIR")
    return top


class Version(argparse.Action):
    def __call__(self, *_: object) -> NoReturn:
        from importlib.metadata import version  # Slow, so only on request.

        print(f"agent-compare {version('agent-compare')}")
        sys.exit()


def parse(argv: list[str]) -> argparse.Namespace:
    bare = not argv or (argv[0].startswith("--") and argv[0] not in ("--help", "--version"))
    top = parser()
    args, rest = top.parse_known_args(["run", *argv] if bare else argv)
    if "scenarios" in args and not any(word.startswith("-") for word in rest):
        args.scenarios += rest  # Scenarios may come on both sides of an option.
    elif rest:
        top.error(f"unrecognized arguments: {' '.join(rest)}")
    return args

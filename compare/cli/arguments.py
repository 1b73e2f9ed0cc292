"""Every command and option."""

import sys
from argparse import REMAINDER, Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from compare import defaults
from handrolled.settings import Settings

ABOUT = (
    "Run the same tasks through a hand-rolled agent loop and the Claude Agent SDK, and see what "
    "each one handles. With no arguments, every bundled scenario runs on a scripted model: no "
    "key, no network, no cost."
)
SCENARIO = "a bundled name, a file or a folder"


def run_options(command: ArgumentParser) -> None:
    scenario_list(command, f"{SCENARIO} (default: every bundled one, or the baseline's)")
    add = command.add_argument
    add(
        "--agents",
        metavar="A,B",
        help="any of: handrolled, handrolled+UPGRADE, handrolled+all, sdk-bare, sdk-bare+UPGRADE, "
        f"sdk, sdk-stock, an agent file (default: {','.join(defaults.AGENTS)}, or the baseline's)",
    )
    add("--format", choices=["table", "markdown", "json", "csv"], default="table")
    add("--out", type=Path, metavar="DIR", help="the run's folder (default: a new one in runs/)")
    add("--jobs", type=int, metavar="N", help="trials at once (default: by cores, or 4 if live)")
    add("--model", default=Settings.model, metavar="ID", help="default: %(default)s")
    add("--repeat", type=int, default=1, metavar="N", help="run each trial N times")
    add("--resume", action="store_true", help="run what --out, or the latest run, still lacks")
    add("--watch", action="store_true", help="run again whenever a file that it reads changes")

    add = command.add_argument_group("live runs").add_argument
    add("--live", action="store_true", help="use the real API, which costs money")
    add(
        "--max-cost",
        type=float,
        default=defaults.MAX_COST,
        metavar="USD",
        help="cap a live run (default: %(default)g)",
    )
    add("--token-cap", type=int, metavar="N", help="cap a live run's tokens too")

    add = command.add_argument_group("in CI").add_argument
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
        help="exit 1 if a trial does not pass, or has a verdict that bad or worse",
    )
    add(
        "--junit",
        type=Path,
        metavar="FILE",
        help="write the exit status's reasons as JUnit XML (alone, it implies --fail-on missed)",
    )


def diff_options(command: ArgumentParser) -> None:
    stored_trial(command)
    add = command.add_argument
    add("--agents", metavar="A,B", help="which one or two (default: the first two)")
    add("--against", type=Path, metavar="DIR", help="compare one agent with itself in that run")
    add("--request", type=request_numbers, metavar="N[,M]", help="diff request #N, or #N with #M")
    add("--full", action="store_true", help="fold nothing")


def request_numbers(given: str) -> list[int]:
    numbers = [word.strip().removeprefix("#") for word in given.split(",")]
    if len(numbers) > 2 or not all(number.isdecimal() for number in numbers):
        raise ArgumentTypeError("expected a request's number, or one for each side: 5 or 5,6")
    return [int(number) for number in numbers]


def report_options(command: ArgumentParser) -> None:
    stored_run(command)
    output_file(command, "report.html")


def talk_options(command: ArgumentParser) -> None:
    stored_run(command)
    scenario_list(command, "default: six that tell the story")
    about = "a YAML file with your own title, order, notes and slides"
    command.add_argument("--slides", type=Path, metavar="FILE", help=about)
    output_file(command, "talk.html")


def new_options(command: ArgumentParser) -> None:
    command.add_argument("name", metavar="NAME")


def init_options(command: ArgumentParser) -> None:
    command.add_argument("name", metavar="NAME")
    command.add_argument("words", nargs=REMAINDER, metavar="-- COMMAND", help="what starts it")


def script_options(command: ArgumentParser) -> None:
    stored_trial(command)
    command.add_argument("--agent", required=True, metavar="A")


def export_options(command: ArgumentParser) -> None:
    stored_run(command)
    command.add_argument("--out", type=Path, required=True, metavar="DIR")


def calibrate_options(command: ArgumentParser) -> None:
    about = "a live run's folder, or recordings as JSON lines"
    command.add_argument("place", type=Path, metavar="DIR", help=about)


def scenario_list(command: ArgumentParser, about: str | None = None) -> None:
    usual = f"{SCENARIO} (default: every bundled scenario)"
    command.add_argument("scenarios", nargs="*", metavar="SCENARIO", help=about or usual)


def stored_run(command: ArgumentParser) -> None:
    command.add_argument("--run", type=Path, metavar="DIR", help="default: the latest run")


def stored_trial(command: ArgumentParser) -> None:
    stored_run(command)
    add = command.add_argument
    add("scenario", metavar="SCENARIO")
    add("--repeat", type=int, default=1, metavar="N", help="which repeat (default: 1)")


def output_file(command: ArgumentParser, name: str) -> None:
    about = "default: %(default)s"
    command.add_argument("--out", type=Path, default=Path(name), metavar="FILE", help=about)


COMMANDS: dict[str, tuple[str, Callable[[ArgumentParser], None]]] = {
    "run": ("run scenarios through agents, and print the comparison", run_options),
    "diff": ("show where two agents part on a scenario", diff_options),
    "report": ("write a run as one HTML page", report_options),
    "talk": ("write slides that step through a run", talk_options),
    "list": ("list scenarios", scenario_list),
    "check": ("check scenarios without running them", scenario_list),
    "new": ("write NAME.yaml, a scenario to start from", new_options),
    "init": ("run your own agent once, and write NAME.yaml to describe it", init_options),
    "script": ("print a stored trial as a scripted scenario", script_options),
    "export": ("write each trial as an ATIF trajectory", export_options),
    "calibrate": ("check the scripted API against real exchanges", calibrate_options),
}


class Version(Action):
    def __call__(self, *_: object) -> NoReturn:
        from importlib.metadata import version  # Slow, so only on request.

        print(f"agent-compare {version('agent-compare')}")
        sys.exit()


def parser() -> ArgumentParser:
    top = ArgumentParser(prog="agent-compare", description=ABOUT, allow_abbrev=False)
    top.add_argument("--version", action=Version, nargs=0, help="show the version and exit")
    commands = top.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, (about, add_options) in COMMANDS.items():
        add_options(commands.add_parser(name, help=about, description=about, allow_abbrev=False))
    return top


def parse(argv: list[str]) -> Namespace:
    names_no_command = not argv or argv[0].startswith("--")
    if names_no_command and argv[:1] not in (["--help"], ["--version"]):
        argv = ["run", *argv]
    top = parser()
    args, rest = top.parse_known_args(argv)
    if "scenarios" in args and not any(word.startswith("-") for word in rest):
        args.scenarios += rest  # Scenarios may come on both sides of an option.
    elif rest:
        top.error(f"unrecognized arguments: {' '.join(rest)}")
    return args

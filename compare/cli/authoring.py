"""agent-compare list, check and new"""

import shlex
import textwrap
from argparse import Namespace
from pathlib import Path

from compare.cli import output
from compare.errors import InputError
from compare.scenario.load import load_scenarios
from compare.scenario.starter import TEMPLATE
from compare.views import text


def list_command(args: Namespace) -> None:
    scenarios, width = load_scenarios(args.scenarios), output.width()
    margin = min(max(len(scenario.name) for scenario in scenarios) + 2, width // 2)
    lines = []
    for scenario in scenarios:
        about = text.one_line(scenario.task.about)
        if not scenario.task.script:
            about += " (live only)"
        wrapped = ("\n" + " " * margin).join(textwrap.wrap(about, width - margin))
        lines.append(f"{text.one_line(scenario.name):{margin - 2}}  {wrapped}".rstrip() + "\n")
    output.show("".join(lines))


def check_command(args: Namespace) -> None:
    scenarios = load_scenarios(args.scenarios)
    for scenario in scenarios:
        for note in scenario.notes:
            output.show(f"{text.visible(note)}\n")
    output.show(f"No mistakes in {text.counted(len(scenarios), 'scenario')}.\n")


def new_command(args: Namespace) -> None:
    path = Path(args.name if args.name.endswith((".yaml", ".yml")) else f"{args.name}.yaml")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(TEMPLATE)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    output.show(text.visible(f"Wrote {path}. Try it: agent-compare run {shlex.quote(str(path))}\n"))


COMMANDS = {"list": list_command, "check": check_command, "new": new_command}

"""agent-compare run"""

import json
import shlex
from argparse import Namespace
from contextlib import suppress
from typing import TYPE_CHECKING

from compare import defaults, runner
from compare.agents.processes.pool import Pool
from compare.cli import output
from compare.cli.progress import progress_display
from compare.errors import InputError

if TYPE_CHECKING:
    from compare.scenario.load import Scenario
    from compare.store.run import Run

PASSED_ON = ("out", "jobs", "model", "live", "repeat", "max_cost", "token_cap", "resume")


def run_command(args: Namespace) -> int:
    """The slow imports wait, so that they overlap with those of the agents' workers."""
    if args.watch:
        from compare.cli.watching import watch

        watch(args, agents_for(args, open_baseline(args)), run_once)
    return run_once(args)


def run_once(args: Namespace, warm: Pool | None = None) -> int:
    try:
        return run_and_judge(args, warm)
    except BaseException as error:
        if args.junit:  # An earlier run's file must not stay, and say that all is well.
            from compare.views.exports import junit

            with suppress(InputError, OSError):
                output.save(args.junit, junit.render_error(str(error) or repr(error)))
        raise


def run_and_judge(args: Namespace, warm: Pool | None) -> int:
    if not args.tolerance >= 0:
        raise InputError("--tolerance must be 0 or more.")
    baseline = open_baseline(args)
    scenarios = args.scenarios or (scenarios_of(baseline) if baseline else [])
    agents = agents_for(args, baseline)
    options = {name: getattr(args, name) for name in PASSED_ON}
    with progress_display() as progress:
        run = runner.run(scenarios, agents, progress=progress, latest=True, warm=warm, **options)
    print_results(run, args.format)
    print_next_step(run)

    from compare.cli import gate

    return gate.exit_status(run, baseline, args)


def scenarios_of(baseline: "Run") -> "list[Scenario]":
    from compare.scenario.load import load_stored

    output.note(
        f"Running the scenarios as they are stored in {baseline.folder}. "
        "To run one that is new or edited, name it."
    )
    return [
        load_stored(name, stored | {"files": baseline.files(name)}, baseline.folder / "run.json")
        for name, stored in baseline.scenarios.items()
    ]


def agents_for(args: Namespace, baseline: "Run | None") -> list[str]:
    """No agent of the baseline may drop out because it was not named."""
    if args.agents is not None:
        return str(args.agents).split(",")
    if baseline is None:
        return list(defaults.AGENTS)
    if own := [name for name, agent in baseline.specs.items() if agent.family == "command"]:
        raise InputError(f"The baseline has the agent {own[0]}. Give its file in --agents.")
    return baseline.agents


def open_baseline(args: Namespace) -> "Run | None":
    """Before the run starts, so that a useless baseline costs no time or money."""
    if not args.baseline:
        return None
    from compare.analysis.baseline import check_usable
    from compare.analysis.opening import open_run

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

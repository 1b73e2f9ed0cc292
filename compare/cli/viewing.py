"""The commands that read a stored run: diff, report, talk, script, export and calibrate."""

import json
from argparse import Namespace
from pathlib import Path
from typing import NamedTuple

from compare.analysis.opening import open_run
from compare.cli import output
from compare.errors import InputError
from compare.store.run import Run
from compare.views import text

WIDEST_DIFF = 160


class Lane(NamedTuple):
    run: Run
    agent: str


def scenario_in(run: Run, given: str) -> str:
    """By its name, or by the file that it was run from."""
    name = given if given in run.scenarios else Path(given).stem
    run.check_has("scenario", name, list(run.scenarios))
    return name


def diff_command(args: Namespace) -> None:
    from compare.views.terminal import diff, request_diff
    from compare.views.terminal.screen import Screen

    run = open_run(args.run)
    scenario, lanes = scenario_in(run, args.scenario), choose_lanes(run, args)
    sides = []
    for lane in lanes:
        trial = lane.run.trial(scenario, lane.agent, args.repeat)
        label = f"{lane.agent} in {lane.run.folder}" if args.against else lane.agent
        sides.append(diff.Side(label, trial, lane.run.record(trial)))

    screen = Screen(min(output.width(80), WIDEST_DIFF), output.takes_colour(), args.full)
    screen.line(f"{scenario}: {run.about(scenario)}" if run.about(scenario) else scenario, "bold")
    for mode in dict.fromkeys(text.mode(lane.run) for lane in lanes):
        screen.line(mode, "dim")
    if args.request is None:
        diff.render(sides, screen)
    else:
        request_diff.render(sides, args.request, screen)
    output.show(screen.result())


def choose_lanes(run: Run, args: Namespace) -> list[Lane]:
    named = [name.strip() for name in args.agents.split(",")] if args.agents else []
    if len(named) > 2:
        raise InputError("diff shows two lanes, so --agents takes at most two names.")
    if args.against:
        other = open_run(args.against)
        in_both = [agent for agent in run.agents if agent in other.agents]
        named = named or (in_both or run.agents)[:1]
        return [Lane(other, named[0]), Lane(run, named[-1])]
    return [Lane(run, agent) for agent in dict.fromkeys(named or run.agents[:2])]


def report_command(args: Namespace) -> None:
    from compare.views.pages import report

    run = open_run(args.run)
    output.save(args.out, report.render(run))
    output.note(f"Wrote {args.out}, from {run.folder}.")


def talk_command(args: Namespace) -> None:
    from compare.views.pages import slides_file, talk

    run = open_run(args.run)
    own = slides_file.load(args.slides, list(run.scenarios)) if args.slides else None
    names = [scenario_in(run, name) for name in args.scenarios]
    output.save(args.out, talk.render(run, names, own))
    output.note(f"Wrote {args.out}, from {run.folder}. Open it, and use the arrow keys.")


def script_command(args: Namespace) -> None:
    from compare.views.exports import replay

    run = open_run(args.run)
    output.show(
        replay.render(run, run.trial(scenario_in(run, args.scenario), args.agent, args.repeat))
    )


def export_command(args: Namespace) -> None:
    from compare.views.exports import atif

    run = open_run(args.run)
    trials = [trial for trial in run.trials if trial.requests]
    for trial in trials:
        path = args.out / trial.scenario / f"{trial.key.file_stem}.json"
        output.save(path, json.dumps(atif.trajectory(run, trial), indent=1))
    message = f"Wrote {len(trials)} trajectories to {args.out}."
    if without := len(run.planned()) - len(trials):
        message += f" {text.counted(without, 'trial')} had no requests to export."
    output.note(message)


def calibrate_command(args: Namespace) -> None:
    from compare.analysis.calibration import calibrate, load
    from compare.views.terminal import calibration

    output.show(calibration.render(calibrate(load(args.place)), output.width()))


COMMANDS = {
    "calibrate": calibrate_command,
    "diff": diff_command,
    "report": report_command,
    "talk": talk_command,
    "script": script_command,
    "export": export_command,
}

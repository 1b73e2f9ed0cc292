"""The commands that read a stored run: diff, report, talk, script and export."""

import json
import os
import sys
from argparse import Namespace
from pathlib import Path

from compare.cli import output
from compare.errors import InputError
from compare.store import Run, open_run
from compare.views import text


def scenario_in(run: Run, given: str) -> str:
    """By its name, or by the file that it was run from."""
    name = given if given in run.scenarios else Path(given).stem
    run.check("scenario", name, list(run.scenarios))
    return name


def diff_command(args: Namespace) -> None:
    from compare.views import diff, request_diff
    from compare.views.screen import Screen

    run = open_run(args.run)
    scenario, lanes = scenario_in(run, args.scenario), choose_lanes(run, args)
    sides = []
    for source, agent in lanes:
        trial = source.trial(scenario, agent, args.repeat)
        label = f"{agent} in {source.folder}" if args.against else agent
        sides.append(diff.Side(label, trial, source.record(trial)))
    colour = sys.stdout.isatty() and not os.getenv("NO_COLOR") and os.getenv("TERM") != "dumb"
    screen = Screen(min(output.width(80), 160), colour, args.full)
    lines = [
        *screen.across(
            f"{scenario}: {run.scenarios[scenario].get('about', '')}".rstrip(": "), "bold"
        )
    ]
    for mode in dict.fromkeys(text.mode(source) for source, _ in lanes):
        lines += screen.across(mode, "dim")
    if args.request is None:
        lines += diff.render(sides[0], sides[1], screen)
    else:
        lines += request_diff.render(sides[0], sides[1], args.request, screen)
    output.show("\n".join(lines) + "\n")


def choose_lanes(run: Run, args: Namespace) -> list[tuple[Run, str]]:
    named = [name.strip() for name in args.agents.split(",")] if args.agents else []
    if len(named) > 2:
        raise InputError("diff shows two lanes, so --agents takes at most two names.")
    if args.against:
        other = open_run(args.against)
        named = named or [next((a for a in run.agents if a in other.agents), run.agents[0])]
        return [(other, named[0]), (run, named[-1])]
    # A run of one agent shows it in both lanes.
    named += [agent for agent in run.agents if agent not in named]
    return [(run, agent) for agent in (named * 2)[:2]]


def report_command(args: Namespace) -> None:
    from compare.views.pages import report

    run = open_run(args.run)
    output.save(args.out, report.render(run))
    output.note(f"Wrote {args.out}, from {run.folder}.")


def talk_command(args: Namespace) -> None:
    from compare.views.pages import talk

    run = open_run(args.run)
    output.save(args.out, talk.render(run, [scenario_in(run, name) for name in args.scenarios]))
    output.note(f"Wrote {args.out}, from {run.folder}. Open it, and use the arrow keys.")


def script_command(args: Namespace) -> None:
    from compare.views import replay

    run = open_run(args.run)
    output.show(
        replay.render(run, run.trial(scenario_in(run, args.scenario), args.agent, args.repeat))
    )


def export_command(args: Namespace) -> None:
    from compare.views import atif

    run = open_run(args.run)
    trials = [trial for trial in run.trials if trial.requests]
    for trial in trials:
        path = args.out / trial.scenario / f"{trial.agent}.{trial.repeat}.json"
        output.save(path, json.dumps(atif.trajectory(run, trial), indent=1))
    without = len(run.planned()) - len(trials)
    rest = f" {text.counted(without, 'trial')} had no requests to export." * bool(without)
    output.note(f"Wrote {len(trials)} trajectories to {args.out}.{rest}")

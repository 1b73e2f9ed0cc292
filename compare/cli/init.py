"""agent-compare init: try a command against the gateway, and write its agent file."""

import os
import re
import shlex
from argparse import Namespace
from pathlib import Path

import yaml

from compare import mechanics
from compare.agents import guess, guess_settings
from compare.api.messages import Tool
from compare.api.raw import Json
from compare.cli import init_tries, output
from compare.errors import InputError
from compare.scenario.placeholders import names_in
from compare.scenario.tools import STANDARD
from compare.store.record import Record
from compare.transcript import Transcript
from compare.views import text
from compare.views.exports.replay import Dumper
from handrolled.settings import Settings

MOST_GUESSES = 4  # For a probe, or a finishing tool. Each takes a trial.
NEEDED_FOR = {
    "max_turns": "turn_limit",
    "cost_usd": "cost_limit",
    "request_seconds": "stalled_request",
    "tool_seconds": "tool_timeout",
}


def init_command(args: Namespace) -> None:
    path = Path(f"{args.name.removesuffix('.yaml')}.yaml")
    command = args.words[1:] if args.words[:1] == ["--"] else args.words
    if not command:
        raise InputError(f"Give the command too: agent-compare init {args.name} -- python agent.py")
    if path.exists():
        raise InputError(f"{path} exists. Choose another name, or delete it.")
    as_typed = described(command, path.parent)
    guessed = guess_settings.with_settings(as_typed, command)
    drafts = [as_typed] if guessed == as_typed else [guessed, as_typed]
    agent, record = init_tries.started(drafts, path)
    tools = {t.name: t for e in record.exchanges if e.kind == "turn" for t in e.request.tools}
    offered = list(tools.values())
    tool_map = guess.tool_map(offered)
    agent, record = with_tools(agent, offered, tool_map, path)
    if status := own_exit_status(record):
        agent["stopped_codes"] = [status]

    written = yaml.dump(
        agent, None, Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None
    )
    written += what_to_add(agent)
    output.save(path, written)
    lines = [f"Wrote {path}:", "", written]
    if lacking := [name for name in STANDARD if name not in tool_map]:
        lines.append(f"No tool of its own looks like {', '.join(lacking)}.")
    if "read_file" in lacking:
        lines.append("Most scenarios need only some call: check that `probe` is a harmless one.")
    lines += [*on_the_trials(record), next_step(record, path), ""]
    output.show(text.visible("\n".join(lines)))


def with_tools(agent: Json, offered: list[Tool], tool_map: Json, path: Path) -> tuple[Json, Record]:
    """A probe must work. A finishing tool is named only if a plain answer does not end the run."""
    if different := {name: entry for name, entry in tool_map.items() if entry}:
        agent = agent | {"tools": different}
    probes = [] if "read_file" in tool_map else guess.probes(offered)[:MOST_GUESSES]
    drafts = [agent | {"probe": probe} for probe in probes] or [agent]
    agent, record = init_tries.first_that_passes("call", drafts, path)
    if record.control.failed_step != "answer":
        return agent, record
    drafts = [agent | {"finish": finish} for finish in guess.finishes(offered)[:MOST_GUESSES]]
    if drafts:
        with_finish, its_record = init_tries.first_that_passes("answer", drafts, path)
        if its_record.control.failed_step != "answer":
            return with_finish, its_record
    return agent, record


def own_exit_status(record: Record) -> int | None:
    """1 is also the status of an uncaught exception, and those from 126 are the system's."""
    found = re.search(r"exited with status (\d+)", record.crash.detail if record.crash else "")
    status = int(found[1]) if found else 0
    return status if 1 < status < 126 else None


def what_to_add(agent: Json) -> str:
    """As comments for the agent file."""
    lines = [
        f"#   ${{{limit}}}, for {mechanic}\n"
        for limit, mechanic in NEEDED_FOR.items()
        if limit not in names_in(agent)
    ]
    heading = (
        "# It gets no verdict on a limit that it is not told. In `command` or `env`, pass it\n"
    )
    hint = "# For oversized_result, name a call that returns over 50 kB as `large_probe`.\n"
    return (heading + "".join(lines) if lines else "") + (hint if "probe" in agent else "")


def on_the_trials(record: Record) -> list[str]:
    failure = record.control.failure
    lines = [f"Control trial: failed. {failure}" if failure else "Control trial: passed."]
    if finding := mechanics.judge(Transcript(record)).findings.get("fatal_error"):
        lines.append(f"API error: {finding.evidence}")
    if not own_exit_status(record):
        lines.append(
            "It has no exit status of its own for a stop. If it prints a line when it gives up, "
            "as at a limit, put a pattern for that line under `stopped`."
        )
    return lines


def next_step(record: Record, path: Path) -> str:
    """An agent that keeps to a model of its own is compared on that model."""
    command = f"agent-compare run --agents {shlex.quote(str(path))},sdk"
    models = [e.request.model for e in record.exchanges if e.kind == "turn"]
    if models and models[0] and models[0] != Settings.model:
        command += f" --model {shlex.quote(models[0])}"
    return f"Next: {'edit the file, and then ' if record.control.failure else ''}{command}"


def described(command: list[str], here: Path) -> Json:
    """It will run in a trial's workspace, so the files that it names are found from `here`."""
    words = []
    for word in command:
        is_file = os.path.isfile(word) and not os.path.isabs(word)
        words.append(f"${{here}}/{os.path.relpath(word, here)}" if is_file else word)
    if "-m" in command:  # Python looks for that module in its working directory.
        return {"command": words, "env": {"PYTHONPATH": f"${{here}}/{os.path.relpath('.', here)}"}}
    return {"command": words}

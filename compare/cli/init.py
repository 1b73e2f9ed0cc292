"""agent-compare init: run a command once against the gateway, and write its agent file."""

import os
import shlex
import tempfile
from argparse import Namespace
from pathlib import Path

import yaml

from compare import runner
from compare.agents import guess
from compare.api.raw import Json
from compare.cli import output
from compare.errors import InputError
from compare.runner import rehearsal
from compare.scenario.tools import STANDARD
from compare.store.record import Record
from compare.views import text
from compare.views.exports.replay import Dumper


def init_command(args: Namespace) -> None:
    path = Path(f"{args.name.removesuffix('.yaml')}.yaml")
    command = args.words[1:] if args.words[:1] == ["--"] else args.words
    if not command:
        raise InputError(f"Give the command too: agent-compare init {args.name} -- python agent.py")
    if path.exists():
        raise InputError(f"{path} exists. Choose another name, or delete it.")
    agent, record = find_how_it_takes_a_prompt(described(command, path.parent), path)

    offered = [tool for e in record.exchanges if e.kind == "turn" for tool in e.request.tools]
    tool_map, probe = guess.tool_map(offered), None
    if "read_file" not in tool_map:
        probe = guess.probe(offered)
    different = {name: entry for name, entry in tool_map.items() if entry}
    guessed = {"tools": different, "finish": guess.finish(offered), "probe": probe}
    agent |= {key: value for key, value in guessed.items() if value}
    written = yaml.dump(
        agent, None, Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None
    )
    output.save(path, written)

    lines = [f"Wrote {path}:", "", written]
    if lacking := [name for name in STANDARD if name not in tool_map]:
        lines.append(f"No tool of its own looks like {', '.join(lacking)}.")
    if "read_file" not in tool_map:
        lines.append("Most scenarios need only some call: check that `probe` is a harmless one.")
    lines.append(f"Next: agent-compare run --agents {shlex.quote(str(path))},sdk\n")
    output.show(text.visible("\n".join(lines)))


def described(command: list[str], here: Path) -> Json:
    """It will run in a trial's workspace, so the files that it names are found from `here`."""
    words = []
    for word in command:
        is_file = os.path.isfile(word) and not os.path.isabs(word)
        words.append(f"${{here}}/{os.path.relpath(word, here)}" if is_file else word)
    if "-m" in command:  # Python looks for that module in its working directory.
        return {"command": words, "env": {"PYTHONPATH": f"${{here}}/{os.path.relpath('.', here)}"}}
    return {"command": words}


def find_how_it_takes_a_prompt(agent: Json, path: Path) -> tuple[Json, Record]:
    """On stdin, as an argument, or typed in line by line."""
    as_argument = agent | {"command": [*agent["command"], "${prompt}"]}
    on_a_terminal = agent | {"interactive": True}
    errors = []
    for candidate in [agent] if "${prompt}" in str(agent) else [agent, as_argument, on_a_terminal]:
        try:
            record = rehearse(candidate, path)
        except InputError as error:
            errors.append(error)
            continue
        sent = [e.request.all_text() for e in record.exchanges if e.kind == "turn"]
        sent = sent or [record.exchanges[0].request.all_text()]
        if rehearsal.FIRST_LINE in sent[0]:
            reads_by_line = rehearsal.SECOND_LINE not in sent[0]
            return on_a_terminal if reads_by_line else candidate, record
    if errors:
        draft = yaml.safe_dump(agent, default_flow_style=None, sort_keys=False)
        advice = f"If it needs `reads` or `env`, write {path} yourself. It would start:\n{draft}"
        raise InputError(f"{errors[0]}\n{advice.strip()}")
    raise InputError(
        "It called the API, but not with our prompt. Put ${prompt} where it takes one."
    )


def rehearse(agent: Json, path: Path) -> Record:
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.NamedTemporaryFile("w", dir=path.parent, prefix=".init-", suffix=".yaml") as draft,
        tempfile.TemporaryDirectory() as out,
    ):
        yaml.safe_dump({"name": path.stem} | agent, draft)
        draft.flush()
        run = runner.run([rehearsal.REHEARSAL], [draft.name], out=Path(out, "run"))
        return run.record(run.trials[0])

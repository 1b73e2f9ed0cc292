"""agent-compare run --watch: the libraries stay loaded, so a verdict follows each save at once."""

import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from compare.agents import registry
from compare.agents.processes import pool
from compare.cli import output
from compare.errors import InputError
from compare.scenario.load import find

TICK = 0.1


def watch(args: Namespace, run_once: Callable[[Namespace, pool.Pool], int]) -> NoReturn:
    if args.live or args.out or args.resume:
        raise InputError(
            "--watch starts a scripted run at each save: no --live, --out or --resume."
        )
    agents = registry.resolve(args.agents)
    paths = [path for name in args.scenarios for path in find(name)]
    paths += [Path(name) for name in args.agents.split(",") if Path(name).is_file()]
    for agent in agents:  # The bundled agents' own files are loaded once, so they are left out.
        own = registry.ADAPTERS[agent.family].source_files(agent) if agent.is_foreign else []
        paths += [*own, *map(Path, agent.options.get("files", []))]

    with pool.warming(agent.family for agent in agents) as warm:
        while True:
            saved = times_of(paths)
            try:
                run_once(args, warm)
            except InputError as error:  # A half-typed file must not end the watch.
                output.note(str(error))
            output.note("Waiting for a change. Ctrl-C ends this.")
            while times_of(paths) == saved:
                time.sleep(TICK)


def times_of(paths: list[Path]) -> dict[Path, int]:
    """An editor may remove a file for a moment while it saves."""
    times = {}
    for path in paths:
        with suppress(OSError):
            times[path] = path.stat().st_mtime_ns
    return times

"""agent-compare run --watch: the libraries stay loaded, so a verdict follows each save at once."""

import os
import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NoReturn

from compare.agents import own_upgrades, registry, source
from compare.agents.processes import pool
from compare.api.raw import as_object
from compare.cli import output
from compare.errors import InputError
from compare.scenario.ignored import Ignored
from compare.scenario.load import find
from compare.scenario.yaml.validation import YamlFile
from compare.store.setup import AgentSpec

TICK = 0.1
Stamps = dict[Path, int]  # When each file last changed.


def watch(
    args: Namespace, names: list[str], run_once: Callable[[Namespace, pool.Pool], int]
) -> NoReturn:
    """Run again whenever a file that the run reads is changed, added or removed."""
    if args.live or args.out or args.resume:
        raise InputError(
            "--watch starts a scripted run at each save: no --live, --out or --resume."
        )
    agents = registry.resolve(names)
    for name in args.scenarios:
        find(name)  # A misspelt name ends the command.

    def inputs() -> Stamps:
        return stamps([*scenario_files(args.scenarios), *programs(names, agents)])

    with pool.warming(agent.family for agent in agents) as warm:
        while True:
            with suppress(InputError):
                agents = registry.resolve(names)
            before = inputs()
            try:
                run_once(args, warm)
            except InputError as error:  # A half-typed file must not end the watch.
                output.note(str(error))
            # Only now, since the run's own output may go into an agent's folder.
            beside = stamps(files_beside(agents))
            output.note("Waiting for a change. Ctrl-C ends this.")
            while True:
                began = time.monotonic()
                if inputs() != before or stamps(files_beside(agents)) != beside:
                    break
                time.sleep(max(TICK, time.monotonic() - began))  # A large tree is read less often.


def scenario_files(names: list[str]) -> Iterator[Path]:
    for name in names:
        with suppress(InputError, OSError, ValueError):  # The run itself says what is wrong.
            for path in find(name):
                yield path
                if workspace := workspace_of(path, path.stat().st_ctime_ns):
                    yield from Ignored(workspace, path.parent).kept()


@lru_cache(maxsize=1000)
def workspace_of(scenario: Path, stamp: int) -> Path | None:
    """`stamp` makes the cache forget a file that has changed."""
    with suppress(InputError):
        if name := as_object(YamlFile(scenario).document.data).get("workspace"):
            return scenario.parent / str(name)
    return None


def programs(names: list[str], agents: list[AgentSpec]) -> Iterator[Path]:
    """The bundled agents' own files are loaded once, so they are left out."""
    yield from (Path(name.strip()).expanduser() for name in names)
    for agent in agents:
        yield from own_upgrades.with_their_modules(agent.options.get("files", []))
        if agent.is_foreign:
            yield from registry.ADAPTERS[agent.family].source_files(agent)


def files_beside(agents: list[AgentSpec]) -> Iterator[Path]:
    """What else a command may read, such as its prompt."""
    for agent in (agent for agent in agents if agent.is_foreign):
        for place in [agent.options["here"], *agent.options["reads"]]:
            yield from source.files_in(Path(place))


def stamps(paths: Iterable[Path]) -> Stamps:
    """An editor may remove a file for a moment while it saves. Our own log is no input."""
    found, ours = {}, [os.fstat(stream) for stream in (1, 2)]
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            if not any(os.path.samestat(status, stream) for stream in ours):
                found[path] = status.st_ctime_ns
    return found

"""The hidden files, such as .env and .git, that a command agent may not read.

It carries out a scenario's calls, so a stranger's scenario can read whatever the agent can.
"""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from compare.agents.source import is_installed
from compare.errors import InputError
from compare.store.setup import AgentSpec

MOST = 1000  # Each takes room on the sandbox's command line.


def withheld_from(agent: AgentSpec) -> list[str]:
    """Those in its own folder and under its `reads`, but for the ones that `reads` names."""
    if not agent.is_foreign:
        return []
    here, reads = agent.options["here"], agent.options["reads"]
    outside = [path for path in reads if not Path(path).is_relative_to(here)]
    folders = [here, *(path for path in outside if not Path(path).name.startswith("."))]
    found = (path for folder in folders for path in hidden_under(folder) if path not in reads)
    withheld = list(dict.fromkeys(islice(found, MOST + 1)))
    if len(withheld) > MOST:
        raise InputError(
            f"Over {MOST:,} hidden files would have to be kept from the agent {agent.name}. "
            "Move its agent file to a folder that holds less, or name less under `reads`."
        )
    return withheld


def hidden_under(top: str) -> Iterator[str]:
    for folder, subfolders, names in os.walk(top):
        holds_packages = is_installed(folder, names)
        is_project_and_venv = folder == top and "pyvenv.cfg" in names
        if is_project_and_venv or not holds_packages:
            yield from hidden_among(folder, [*subfolders, *names])
        subfolders[:] = [] if holds_packages else [n for n in subfolders if not n.startswith(".")]


def hidden_among(folder: str, names: list[str]) -> list[str]:
    """A .venv holds only packages. A link gives no access that its target does not."""
    paths = [os.path.join(folder, name) for name in names if name.startswith(".")]
    return [
        path
        for path in paths
        if not os.path.islink(path) and not os.path.isfile(os.path.join(path, "pyvenv.cfg"))
    ]

"""A fingerprint of an agent's source code, so that --resume never mixes two versions of it."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from compare import wire
from compare.agents.spec import AgentSpec

ROOT = Path(__file__).parents[2]
PACKAGES = {"handrolled": ["handrolled"], "sdk": ["handrolled", "sdk_version"]}
SOURCE = (".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".rb", ".go", ".rs", ".php", ".sh", ".jar")
MOST_FILES = 5_000
LARGEST_READ = 1_000_000  # A larger file, such as an interpreter, counts by its size and date.


def fingerprint(agent: AgentSpec, variables: dict[str, str]) -> str:
    digest = hashlib.sha256(wire.compact(variables).encode(errors="replace"))
    for path in islice(files_of(agent), MOST_FILES):
        with suppress(OSError):
            status = path.stat()
            if status.st_size > LARGEST_READ:
                digest.update(f"{status.st_size} {status.st_mtime}".encode())
            elif path.is_file():
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def files_of(agent: AgentSpec) -> Iterator[Path]:
    """Each file that its command names, and the source files where it can read."""
    if agent.family != "command":
        for package in PACKAGES[agent.family]:
            yield from sources_in(ROOT / package)
        return
    here = agent.options["here"]
    for word in wire.fill(agent.options["command"], {"here": here}):
        if os.path.isfile(path := os.path.join(here, word)):
            yield Path(path)
    for place in map(Path, [here, *agent.options["reads"]]):
        yield from [place] if place.is_file() else sources_in(place)


def sources_in(top: Path) -> Iterator[Path]:
    for folder, subfolders, names in islice(os.walk(top), MOST_FILES):
        if "pyvenv.cfg" in names:
            subfolders.clear()
            continue
        subfolders[:] = sorted(n for n in subfolders if n[0] != "." and n != "node_modules")
        yield from (Path(folder, name) for name in sorted(names) if name.endswith(SOURCE))

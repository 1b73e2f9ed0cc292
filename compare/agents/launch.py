"""The command line that starts a command agent, with its whole process confined."""

import os
import shutil
import subprocess
import sys
import timeit
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from compare.agents import tunnel
from compare.agents.adapter import CrashError, Job
from compare.agents.hidden_files import hidden_among
from compare.agents.meter import METER
from handrolled import sandbox
from handrolled.sandbox.policy import Policy

# Runtimes look here. None of it is a user's own.
READABLE = ("/etc/ssl", "/etc/hosts", "/etc/nsswitch.conf", "/etc/passwd", "/sys")
MOST_LINKS = 10


@contextmanager
def confined(job: Job, command: list[str]) -> Iterator[list[str]]:
    here = job.options["here"]
    program = find_program(command[0], here)
    command = [program, *command[1:]]
    installed = installation(program, Path(job.user_home))
    reads = [*READABLE, *job.options["reads"], here, *installed]
    # A program such as project/bin/agent is installed in its project, beside the .env.
    hidden = [path for folder in installed for path in hidden_among(folder, os.listdir(folder))]
    withheld = [path for path in dict.fromkeys(job.withheld + hidden) if path not in reads]
    writes = [job.folder]
    if job.bytecode:  # Only the control trial may fill it, so no scenario can plant code there.
        (writes if job.is_control else reads).append(job.bytecode)
    METER.reading.excluded_cpu += launch_seconds()
    METER.reading.excluded_seconds = launch_seconds()
    with ExitStack() as stack:
        if sandbox.back_end() == "bubblewrap":
            command = stack.enter_context(tunnel.opened(job.port, Path(job.folder))) + command
        try:
            policy = Policy(writes, reads, withheld, port=job.port, sweep=False)
            yield sandbox.confine(policy, command)
        except (OSError, ValueError) as error:
            raise CrashError("cannot_start", f"The agent cannot start: {error}") from None


@cache
def launch_seconds() -> float:
    """What confining a command takes: the best of three tries with one that does nothing."""
    nothing = ["/bin/sh", "-c", ":"]
    if sandbox.back_end() == "bubblewrap":  # The tunnel's program comes first.
        nothing = [sys.executable, "-ISc", "import os, socket"]
    command = sandbox.confine(Policy([], []), nothing)
    return min(timeit.repeat(lambda: subprocess.run(command, cwd="/", env={}), repeat=3, number=1))


def find_program(name: str, here: str) -> str:
    wanted = os.path.join(here, name) if "/" in name else name
    if program := shutil.which(wanted):
        return os.path.abspath(program)
    hint = " Give each argument as its own item of the list." if " " in name else ""
    raise CrashError("cannot_start", f"The agent cannot start: no program '{wanted}'.{hint}")


def installation(program: str, home: Path) -> list[str]:
    """Where a program, and whatever it links to, is installed: /opt/node for /opt/node/bin/node."""
    folders = []
    for _ in range(MOST_LINKS):
        folder = Path(program).parent
        is_bin = folder.name in ("bin", "shims") and len(folder.parts) > 2
        holds_private_files = folder.parent in (home, home / ".local")
        folders.append(str(folder.parent if is_bin and not holds_private_files else folder))
        if not os.path.islink(program):
            break
        program = os.path.normpath(folder / os.readlink(program))
    return folders

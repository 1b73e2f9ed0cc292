"""Run someone else's agent for a trial, with its whole process confined."""

import os
import shutil
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from compare import wire
from compare.agents import tunnel
from compare.agents.job import Crash, Job
from compare.record import Answer
from handrolled import sandbox
from handrolled.sandbox import processes
from handrolled.sandbox.policy import Policy

# Runtimes look here. None of it is a user's own.
READABLE = ("/etc/ssl", "/etc/hosts", "/etc/nsswitch.conf", "/etc/passwd", "/sys")


def warm_up() -> None:
    """Nothing of someone else's agent can be loaded ahead."""


def run(job: Job, report: Callable[[Answer], None]) -> None:
    numbers = {k: f"{v:.15g}" for k, v in job.settings.items() if isinstance(v, int | float)}
    names = job.settings | numbers | {"here": job.options["here"], "workspace": job.workspace}
    for prompt in job.each_prompt():
        command = wire.fill(job.options["command"], names | {"prompt": prompt})
        # An agent that takes no ${prompt} reads it from stdin.
        asks = any("${prompt}" in word for word in job.options["command"])
        ended = launch(job, command, stdin="" if asks else prompt + "\n")
        if ended.stopped:
            raise Crash("limit", f"The agent was stopped: it {ended.stopped}.")
        if ended.code and ended.code not in job.options["stopped_codes"]:
            raise Crash("exit_status", f"The agent exited with status {ended.code}.")
        error = ended.stderr.strip()[-500:] if ended.code else None
        report(
            Answer(ended.stdout.strip(), not ended.code, "stopped" if ended.code else None, error)
        )


def launch(job: Job, command: list[str], stdin: str) -> processes.Ended:
    here = job.options["here"]
    wanted = os.path.join(here, command[0]) if "/" in command[0] else command[0]
    if not (program := shutil.which(wanted)):
        hint = " Give each argument as its own item of the list." if " " in command[0] else ""
        raise Crash("cannot_start", f"The agent cannot start: no program '{wanted}'.{hint}")
    program = os.path.abspath(program)
    command = [program, *command[1:]]
    reads = [*READABLE, *job.options["reads"], here, *installation(program, Path(job.user_home))]
    policy = Policy([job.folder], reads, port=job.port, sweep=False)
    with ExitStack() as stack:
        if sandbox.back_end() == "bubblewrap":
            command = stack.enter_context(tunnel.opened(job.port, Path(job.folder))) + command
        try:
            confined = sandbox.confine(policy, command)
            env, cwd = dict(os.environ), Path(job.workspace)
            return processes.run(
                confined, cwd, env, job.seconds + 60, stdin, sweep=False, echo=True
            )
        except (OSError, ValueError) as error:
            raise Crash("cannot_start", f"The agent cannot start: {error}") from None


def installation(program: str, home: Path) -> list[str]:
    """Where a program and what it links to are installed: mostly, the folder above `bin`."""
    folders = []
    for _ in range(10):
        folder = Path(program).parent
        above = folder.name in ("bin", "shims") and len(folder.parts) > 2
        shared = folder.parent in (home, home / ".local")
        folders.append(str(folder.parent if above and not shared else folder))
        if not os.path.islink(program):
            break
        program = os.path.normpath(folder / os.readlink(program))
    return folders

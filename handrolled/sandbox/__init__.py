"""Confine a process with the operating system. A path check cannot do that."""

import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

from handrolled.sandbox import processes
from handrolled.sandbox.back_ends import BACK_ENDS, find_bubblewrap
from handrolled.sandbox.policy import SYSTEM, Policy

CHOICE = "HANDROLLED_SANDBOX"  # Names the only back end to try.

# Memory in kB, and the largest file in blocks. macOS has no `-v`, so there
# only the watcher in processes.py limits memory.
ULIMIT = (
    f"ulimit -v {processes.MAX_MEMORY // 1024} 2>/dev/null; ulimit -f 1048576"
)


class NoSandboxError(Exception):
    """No back end works on this machine."""


def run_python(code: str, workspace: Path, seconds: float) -> processes.Ended:
    python = [sys.executable, "-BsuX", "utf8", "-"]
    limited = ["/bin/sh", "-c", ULIMIT + '; exec "$@"', "sh", *python]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        command = confine(Policy([str(workspace), home], []), limited)
        env = {"HOME": home, "TMPDIR": home, "PATH": "/usr/bin:/bin"}
        return processes.run(command, workspace, env, seconds, stdin=code)


def confine(policy: Policy, command: list[str]) -> list[str]:
    """The same command, in the first back end that works here."""
    name = back_end()
    if name is None:
        raise NoSandboxError(f"No code was run. {advice()}")
    return wrap(name, policy, command)


def back_end() -> str | None:
    chosen = os.getenv(CHOICE)
    for name in BACK_ENDS:
        if (not chosen or name == chosen) and works(name):
            return name
    return None


@cache
def works(name: str) -> bool:
    """Installed is not enough: containers often forbid what it needs.

    It must start Python, or every `run_python` would fail as the agent's fault.
    """
    command = wrap(name, Policy([], []), [sys.executable, "-ISc", ""])
    try:
        trial = subprocess.run(command, capture_output=True, cwd="/", env={})
    except OSError:
        return False
    return trial.returncode == 0


def wrap(name: str, policy: Policy, command: list[str]) -> list[str]:
    wanted = dict.fromkeys([*SYSTEM, *policy.read])
    present = [path for path in wanted if os.path.exists(path)]
    withheld = [path for path in policy.withheld if os.path.exists(path)]
    policy = replace(policy, read=present, withheld=withheld)
    return BACK_ENDS[name](policy) + command


def advice() -> str:
    """How to get a sandbox on this system, which has none."""
    landlock = "use Linux 6.7 or later, with Landlock and libseccomp2"
    if chosen := os.getenv(CHOICE):
        fix = f"{CHOICE} allows only '{chosen}': unset it"
    elif sys.platform == "darwin":
        fix = "sandbox-exec fails inside another sandbox: use a plain terminal"
    elif find_bubblewrap():
        fix = f"bubblewrap needs user namespaces: allow them, or {landlock}"
    else:
        fix = f"install bubblewrap, or {landlock}"
    return f"No sandbox works here ({fix})."

"""Confine a process with the operating system. A path check cannot do that."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from handrolled import processes

CHOICE = "HANDROLLED_SANDBOX"  # Names the only back end to try.
SYSTEM = (
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/nix/store",
    "/System/Library",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/localtime",
    sys.prefix,
    sys.base_prefix,
)
MISSING = (
    "No sandbox works here, so no code was run. On Linux, install "
    "bubblewrap, or use a kernel with Landlock (6.12 or later) and libseccomp."
)
# Sizes in kB and blocks. macOS has no `-v`: there the watcher limits memory.
LIMIT = f"ulimit -v {processes.MAX_MEMORY >> 10} 2>/dev/null; ulimit -f 1048576"


class NoSandboxError(Exception):
    """No back end works on this machine."""


@dataclass(frozen=True)
class Policy:
    write: list[str]
    read: list[str]
    port: int | None = None  # The one loopback port that it may connect to.
    sweep: bool = True  # Whether what it started ends when it does.


def bubblewrap(policy: Policy) -> list[str]:
    """New namespaces that hold only what the policy names.

    Its loopback is its own, so a caller that sets `port` brings a tunnel.
    """
    folders = filter(os.path.isabs, os.get_exec_path())
    program = shutil.which("bwrap", path=os.pathsep.join(folders))
    command = [program or "/usr/bin/bwrap", "--unshare-all"]
    command += ["--cap-drop", "ALL", "--dev", "/dev", "--proc", "/proc"]
    command += ["--remount-ro", "/proc"]
    for path in policy.read:
        command += ["--ro-bind", path, path]
    for path in policy.write:
        command += ["--bind", path, path]
    if policy.sweep:
        command.append("--die-with-parent")
    return [*command, "--remount-ro", "/", "--"]


def landlock(policy: Policy) -> list[str]:
    root = str(Path(__file__).parent.parent)
    start = f"import sys; sys.path.append({root!r}); "
    start += "from handrolled.landlock import main; main()"
    return [sys.executable, "-I", "-c", start, json.dumps(asdict(policy))]


def seatbelt(policy: Policy) -> list[str]:
    def under(paths: list[str]) -> str:
        real = (os.path.realpath(path) for path in paths)
        quoted = (json.dumps(path, ensure_ascii=False) for path in real)
        return " ".join(f"(subpath {path})" for path in quoted)

    profile = f"""(version 1) (deny default) (import "system.sb")
        (allow process-fork process-exec sysctl-read file-read-metadata)
        (allow signal (target same-sandbox))
        (allow file-read* file-map-executable {under(policy.read)})
        (allow file* {under(policy.write)})"""
    if policy.port:
        address = f'(remote ip "localhost:{policy.port}")'
        profile += f"(allow network-outbound {address})"
    return ["/usr/bin/sandbox-exec", "-p", profile]


BACK_ENDS: dict[str, Callable[[Policy], list[str]]] = {
    "bubblewrap": bubblewrap,
    "landlock": landlock,
    "sandbox-exec": seatbelt,
}


def wrap(name: str, policy: Policy, command: list[str]) -> list[str]:
    wanted = dict.fromkeys([*SYSTEM, *policy.read])
    read = [path for path in wanted if os.path.exists(path)]
    policy = Policy(policy.write, read, policy.port, policy.sweep)
    return BACK_ENDS[name](policy) + command


@cache
def works(name: str) -> bool:
    """Installed is not enough: containers often forbid what it needs."""
    command = wrap(name, Policy([], []), ["/bin/sh", "-c", ":"])
    try:
        trial = subprocess.run(command, capture_output=True, cwd="/", env={})
    except OSError:
        return False
    return trial.returncode == 0


def back_end() -> str | None:
    names = [n for n in BACK_ENDS if (os.environ.get(CHOICE) or n) == n]
    return next((name for name in names if works(name)), None)


def confine(policy: Policy, command: list[str]) -> list[str]:
    if not (name := back_end()):
        raise NoSandboxError(MISSING)
    return wrap(name, policy, command)


def run_python(code: str, workspace: Path, seconds: float) -> processes.Ended:
    python = [sys.executable, "-BsuX", "utf8", "-"]
    limited = ["/bin/sh", "-c", LIMIT + '; exec "$@"', "sh", *python]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        command = confine(Policy([str(workspace), home], []), limited)
        env = {"HOME": home, "TMPDIR": home, "PATH": "/usr/bin:/bin"}
        return processes.run(command, workspace, env, seconds, stdin=code)

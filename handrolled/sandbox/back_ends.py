"""Each back end turns a policy into the words that go before a command."""

import json
import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from handrolled.sandbox.policy import Policy


def find_bubblewrap() -> str | None:
    # A relative folder in PATH would find a program in the workspace.
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    return shutil.which("bwrap", path=os.pathsep.join(folders))


def bubblewrap(policy: Policy) -> list[str]:
    """New Linux namespaces that hold only what the policy names.

    They have their own loopback, so a caller that sets `port` needs a tunnel.
    """
    command = [find_bubblewrap() or "/usr/bin/bwrap", "--unshare-all"]
    command += ["--cap-drop", "ALL", "--dev", "/dev", "--proc", "/proc"]
    command += ["--remount-ro", "/proc"]
    for path in policy.read:
        command += ["--ro-bind", path, path]
    command += way_to_python(policy) + covers(policy)
    for path in policy.write:
        command += ["--bind", path, path]
    if policy.sweep:
        command.append("--die-with-parent")
    return [*command, "--remount-ro", "/", "--"]


def way_to_python(policy: Policy) -> list[str]:
    """A venv's python may lead through a link in, say, ~/.local/bin."""
    path = sys.executable
    while os.path.islink(path):
        if not any(Path(path).is_relative_to(top) for top in policy.read):
            return ["--symlink", os.path.realpath(path), path]
        folder = os.path.dirname(path)
        path = os.path.normpath(os.path.join(folder, os.readlink(path)))
    return []


def covers(policy: Policy) -> list[str]:
    """Bubblewrap's words for an empty file or folder over each withheld one."""
    folders = [path for path in policy.withheld if os.path.isdir(path)]
    words = []
    for path in policy.withheld:
        if path in folders:
            words += ["--tmpfs", path]
        else:
            words += ["--dev-bind", os.devnull, path]
    for path in policy.read_in_withheld:
        words += ["--ro-bind", path, path]
    for path in folders:
        words += ["--remount-ro", path]
    return words


def landlock(policy: Policy) -> list[str]:
    """The launcher in landlock.py, which needs no namespaces."""
    root = str(Path(__file__).parents[2])
    start = f"import sys; sys.path.append({root!r}); "
    start += "from handrolled.sandbox.landlock import main; main()"
    return [sys.executable, "-I", "-c", start, json.dumps(asdict(policy))]


def sandbox_exec(policy: Policy) -> list[str]:
    """macOS's own sandbox, with a profile that denies all that it omits."""
    profile = f"""(version 1) (deny default) (import "system.sb")
        (allow process-fork process-exec sysctl-read file-read-metadata)
        (allow ipc-posix-sem)
        (allow signal (target same-sandbox))
        (allow file-read* file-map-executable {subpaths(policy.read)})
        (allow file* {subpaths(policy.write)})"""
    # The last rule that fits a path decides. One with no paths fits all.
    if policy.withheld:
        profile += f"(deny file-read* {subpaths(policy.withheld)})"
    if policy.read_in_withheld:
        profile += f"(allow file-read* {subpaths(policy.read_in_withheld)})"
    if policy.port:
        address = f'(remote ip "localhost:{policy.port}")'
        profile += f"(allow network-outbound {address})"
    return ["/usr/bin/sandbox-exec", "-p", profile]


def subpaths(paths: list[str]) -> str:
    real = [os.path.realpath(path) for path in paths]
    quoted = [json.dumps(path, ensure_ascii=False) for path in real]
    return " ".join(f"(subpath {path})" for path in quoted)


# In the order in which they are tried.
BACK_ENDS: dict[str, Callable[[Policy], list[str]]] = {
    "bubblewrap": bubblewrap,
    "landlock": landlock,
    "sandbox-exec": sandbox_exec,
}

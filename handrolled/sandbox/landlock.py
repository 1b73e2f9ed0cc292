"""The Landlock back end: a launcher that confines a command, and watches it.

It is started as `python -c "...main()" POLICY COMMAND...`. Landlock governs
files and TCP ports, and seccomp.py covers the rest. Nothing newer than
Landlock's ABI 4 (Linux 6.7) is used, so every kernel enforces the same rules.
"""

import ctypes
import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Thread

from landlockpy import AccessFS, AccessNet, Ruleset
from landlockpy.flags import fs_for_abi, net_for_abi

from handrolled.sandbox import processes, seccomp
from handrolled.sandbox.policy import Policy

ABI = 4
READ_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE
READ_FOLDER = READ_FILE | AccessFS.READ_DIR
WRITE_FOLDER = fs_for_abi(ABI) & ~(AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK)
DEVICES = ("/dev/null", "/dev/zero", "/dev/urandom", "/dev/random")
PR_SET_PDEATHSIG = 1
CAPABILITIES_V3 = 0x20080522


def main() -> None:
    policy, command = Policy(**json.loads(sys.argv[1])), sys.argv[2:]
    processes.adopt_orphans()
    # If whoever started this launcher dies, it still cleans up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)
    try:
        code = run_confined(policy, command)
    finally:
        if policy.sweep:
            processes.end_descendants(os.getpid())
    sys.exit(code if code >= 0 else 128 - code)


def run_confined(policy: Policy, command: list[str]) -> int:
    """The launcher stays outside, to answer the questions that seccomp asks."""
    ours, theirs = socket.socketpair()

    def restrict_child() -> None:
        restrict_paths_and_ports(policy)
        questions = seccomp.restrict(allow_tcp=policy.port is not None)
        socket.send_fds(theirs, [b"."], [questions])
        drop_capabilities()

    child = subprocess.Popen(
        command, preexec_fn=restrict_child, start_new_session=True
    )
    _, descriptors, _, _ = socket.recv_fds(ours, 1, 1)
    arguments = descriptors[0], policy.write
    Thread(target=seccomp.answer_questions, args=arguments, daemon=True).start()
    return child.wait()


def restrict_paths_and_ports(policy: Policy) -> None:
    """On a kernel that is too old this raises, rather than enforcing less."""
    with Ruleset(
        handled_fs=fs_for_abi(ABI),
        handled_net=net_for_abi(ABI),
        best_effort=False,
    ) as rules:
        allow_reading(rules, policy)
        for path in DEVICES:
            rules.allow_path(path, AccessFS.READ_FILE | AccessFS.WRITE_FILE)
        for path in policy.write:
            rules.allow_path(path, WRITE_FOLDER)
        if policy.port:
            rules.allow_port(policy.port, AccessNet.CONNECT_TCP)
            rules.allow_path("/proc", READ_FOLDER)
        rules.restrict()


def allow_reading(rules: Ruleset, policy: Policy) -> None:
    """Landlock can only allow, so around a withheld path it allows the rest."""
    withheld = {Path(path).resolve() for path in policy.withheld}
    around = {folder for path in withheld for folder in path.parents}

    def allow(path: Path) -> None:
        if path not in around:
            rules.allow_path(path, READ_FOLDER if path.is_dir() else READ_FILE)
            return
        rules.allow_path(path, AccessFS.READ_DIR)
        for child in path.iterdir():
            # A rule for a link would be one for its target, wherever that is.
            if child not in withheld and not child.is_symlink():
                with suppress(FileNotFoundError):  # It has just been removed.
                    allow(child)

    for path in policy.read:
        allow(Path(path).resolve())


def drop_capabilities() -> None:
    """Even for root. Landlock has set no_new_privs, so they stay dropped."""
    header = (ctypes.c_uint32 * 2)(CAPABILITIES_V3)
    nothing = (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None).capset(header, nothing):
        raise OSError("Capabilities could not be dropped.")

"""The Landlock back end: a launcher that restricts itself, then runs a command.

python -c "...main()" POLICY COMMAND...
"""

import ctypes
import errno
import json
import os
import signal
import subprocess
import sys

from landlockpy import AccessFS, AccessNet, Ruleset, Scope

from handrolled import processes
from handrolled.sandbox import Policy

READ_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE
READ = READ_FILE | AccessFS.READ_DIR
DEVICES = ("/dev/null", "/dev/zero", "/dev/urandom", "/dev/random")

# Landlock governs none of these, and each can act on a file outside the policy.
UNGOVERNED = """chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat
    utime utimes futimesat utimensat setxattr lsetxattr fsetxattr setxattrat
    removexattr lremovexattr fremovexattr removexattrat io_uring_setup"""
ALLOW, REFUSE = 0x7FFF0000, 0x00050000 | errno.EPERM


def restrict(policy: Policy) -> None:
    """Raises on a kernel that is too old, rather than enforcing less."""
    scope = Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET
    Ruleset(
        handled_fs=AccessFS.TRUNCATE,
        handled_net=AccessNet.CONNECT_TCP,
        scoped=scope,
        best_effort=False,
    ).close()
    with Ruleset(scoped=scope) as rules:
        for path in policy.read:
            rules.allow_path(path, READ if os.path.isdir(path) else READ_FILE)
        for path in DEVICES:
            rules.allow_path(path, AccessFS.READ_FILE | AccessFS.WRITE_FILE)
        devices = AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK
        for path in policy.write:
            rules.allow_path(path, rules.handled_fs & ~devices)
        if policy.port:
            rules.allow_port(policy.port, AccessNet.CONNECT_TCP)
            rules.allow_path("/proc", READ)
        rules.restrict()
    refuse(UNGOVERNED.split() + ([] if policy.port else ["socket"]))
    drop_capabilities()


def refuse(calls: list[str]) -> None:
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(ALLOW))
    for call in calls:
        number = seccomp.seccomp_syscall_resolve_name(call.encode())
        if number >= 0:
            seccomp.seccomp_rule_add(rules, REFUSE, number, 0)
    if seccomp.seccomp_load(rules):
        raise OSError("The system-call filter was not accepted.")


def drop_capabilities() -> None:
    """Even for root. Landlock has set no_new_privs, so they stay dropped."""
    header, nothing = (ctypes.c_uint32 * 2)(0x20080522), (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None).capset(header, nothing):
        raise OSError("Capabilities could not be dropped.")


def main() -> None:
    policy, command = Policy(**json.loads(sys.argv[1])), sys.argv[2:]
    if not policy.sweep:
        restrict(policy)
        os.execvp(command[0], command)
    # Stay outside the sandbox, to end what the command leaves running.
    processes.adopt_orphans()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    ctypes.CDLL(None).prctl(1, signal.SIGTERM)  # PR_SET_PDEATHSIG
    try:
        code = subprocess.call(command, preexec_fn=lambda: restrict(policy))
    finally:
        processes.end_descendants(os.getpid())
    sys.exit(code if code >= 0 else 128 - code)

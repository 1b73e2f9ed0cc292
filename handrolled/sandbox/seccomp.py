"""Filter the system calls that can reach past Landlock, with libseccomp."""

import ctypes
import errno
import os
import socket
from contextlib import suppress
from ctypes import POINTER, c_int32, c_int64, c_uint32, c_uint64, c_void_p
from functools import cache

import psutil

# Each of these can act on a file that is outside the policy.
FILE_CALLS = """chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat
    utime utimes futimesat utimensat setxattr lsetxattr fsetxattr setxattrat
    removexattr lremovexattr fremovexattr removexattrat io_uring_setup"""
# The first argument of each of these is the process to be signalled.
SIGNAL_CALLS = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo"

# What the filter does with a call.
ALLOW = 0x7FFF0000
ASK_LAUNCHER = 0x7FC00000
REFUSE = 0x00050000 | errno.EPERM
NOT_THERE = 0x00050000 | errno.ENOSYS

# Numbers from the headers of libseccomp and Linux.
NOT_EQUAL, GREATER, MASKED_EQUAL = 1, 6, 7
F_SETOWN, F_SETOWN_EX, FIOSETOWN, SIOCSPGRP = 8, 15, 0x8901, 0x8902
MSG_FASTOPEN = 0x20000000
SOCKET_TYPE_BITS = 0xF
CONTINUE = 1


class Condition(ctypes.Structure):
    _fields_ = (
        ("argument", c_uint32),
        ("operator", c_uint32),
        ("first", c_uint64),
        ("second", c_uint64),
    )


class Question(ctypes.Structure):
    _fields_ = (
        ("id", c_uint64),
        ("unused", c_uint64 * 3),
        ("arguments", c_uint64 * 6),
    )


class Response(ctypes.Structure):
    _fields_ = (
        ("id", c_uint64),
        ("value", c_int64),
        ("error", c_int32),
        ("flags", c_uint32),
    )


@cache
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL("libseccomp.so.2")
    loaded.seccomp_init.restype = c_void_p
    return loaded


def equals(argument: int, value: int, mask: int = 0xFFFFFFFF) -> Condition:
    return Condition(argument, MASKED_EQUAL, mask, value)


class Filter:
    def __init__(self) -> None:
        self.rules = c_void_p(library().seccomp_init(ALLOW))

    def add(self, action: int, call: str, *conditions: Condition) -> None:
        number = library().seccomp_syscall_resolve_name(call.encode())
        if (
            number < 0
        ):  # Not a call of this processor, or newer than libseccomp.
            return
        array = (Condition * len(conditions))(*conditions)
        add_rule = library().seccomp_rule_add_array
        if add_rule(self.rules, action, number, len(array), array):
            raise OSError(f"The rule for {call} was not accepted.")

    def load(self) -> int:
        if library().seccomp_load(self.rules):
            raise OSError("The system-call filter was not accepted.")
        return int(library().seccomp_notify_fd(self.rules))


def restrict(allow_tcp: bool) -> int:
    """Filter this process. Returns the descriptor for `guard_signals`."""
    rules = Filter()
    for call in FILE_CALLS.split():
        rules.add(REFUSE, call)
    restrict_signals(rules)
    restrict_sockets(rules, allow_tcp)
    return rules.load()


def restrict_signals(rules: Filter) -> None:
    for call in SIGNAL_CALLS.split():
        rules.add(ASK_LAUNCHER, call)
    rules.add(NOT_THERE, "pidfd_send_signal")  # Callers fall back on kill.
    # The kernel signals a file's owner, and a process that is over its limit.
    for command in (F_SETOWN, F_SETOWN_EX):
        rules.add(REFUSE, "fcntl", equals(1, command))
    for command in (FIOSETOWN, SIOCSPGRP):
        rules.add(REFUSE, "ioctl", equals(1, command))
    rules.add(REFUSE, "prlimit64", Condition(0, NOT_EQUAL, 0))


def restrict_sockets(rules: Filter, allow_tcp: bool) -> None:
    """Leave only connected pairs and, if allowed, what Landlock can check."""
    # One end of a datagram pair could still write to any socket's address.
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):
        rules.add(REFUSE, "socketpair", equals(1, kind, SOCKET_TYPE_BITS))
    if not allow_tcp:
        rules.add(REFUSE, "socket")
        return
    for family in range(socket.AF_INET6):
        if family != socket.AF_INET:
            rules.add(REFUSE, "socket", equals(0, family))
    rules.add(REFUSE, "socket", Condition(0, GREATER, socket.AF_INET6))
    for number in range(socket.SOCK_STREAM + 1, SOCKET_TYPE_BITS + 1):
        rules.add(REFUSE, "socket", equals(1, number, SOCKET_TYPE_BITS))
    rules.add(REFUSE, "socket", Condition(2, GREATER, socket.IPPROTO_TCP))
    # These open a connection without the bind or connect that Landlock sees.
    rules.add(REFUSE, "listen")
    for call, flags in (("sendto", 3), ("sendmsg", 2), ("sendmmsg", 3)):
        rules.add(REFUSE, call, equals(flags, MSG_FASTOPEN, MSG_FASTOPEN))


def guard_signals(questions: int) -> None:
    """In the launcher: let a signal through only to a confined process."""
    question, response = POINTER(Question)(), POINTER(Response)()
    library().seccomp_notify_alloc(
        ctypes.byref(question), ctypes.byref(response)
    )
    while True:
        ctypes.memset(question, 0, ctypes.sizeof(Question))
        if library().seccomp_notify_receive(questions, question):
            continue  # The caller was interrupted or killed.
        asked = question.contents
        if is_confined(c_int32(asked.arguments[0]).value):
            response[0] = Response(asked.id, flags=CONTINUE)
        else:
            response[0] = Response(asked.id, error=-errno.ESRCH)
        library().seccomp_notify_respond(questions, response)


def is_confined(target: int) -> bool:
    """As for kill: 0 is the caller's own group, and -N is group N."""
    if target == 0:
        return True
    launcher = psutil.Process()
    if target > 0:
        with suppress(psutil.Error):
            return launcher in psutil.Process(target).parents()
        return False
    # The command has a session of its own, so no outsider is in its groups.
    for member in launcher.children(recursive=True):
        with suppress(ProcessLookupError):
            if os.getpgid(member.pid) == -target:
                return True
    return False

"""Filter the system calls that can reach past Landlock, with libseccomp."""

import ctypes
import errno
import os
import socket
from contextlib import suppress
from ctypes import POINTER, c_int32, c_int64, c_uint32, c_uint64, c_void_p
from functools import cache

import psutil

from handrolled.sandbox import attributes

# Each of these can act on a file that is outside the policy.
FILE_CALLS = """chown fchown lchown fchownat utime utimes futimesat setxattr
    lsetxattr fsetxattr setxattrat removexattr lremovexattr fremovexattr
    removexattrat file_setattr io_uring_setup"""
# The first argument of each of these is the process to be signalled.
SIGNAL_CALLS = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo"
# An older libseccomp knows these only by number, the same on every processor.
NEWER_CALLS = {
    "pidfd_send_signal": 424,
    "io_uring_setup": 425,
    "fchmodat2": 452,
    "setxattrat": 463,
    "removexattrat": 466,
    "file_setattr": 469,
}
# Nobody has checked what the calls after those can reach.
FUTURE_CALLS = range(470, 512)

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
UNKNOWN_CALL = -1
FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR = 0x40086602, 0x401C5820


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
        ("caller", c_uint32),
        ("flags", c_uint32),
        ("call", c_int32),
        ("unused", c_uint32 * 3),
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


def number_of(call: str) -> int:
    number = library().seccomp_syscall_resolve_name(call.encode())
    if number == UNKNOWN_CALL and call not in NEWER_CALLS:
        raise OSError(f"libseccomp does not know the call {call}.")
    return NEWER_CALLS.get(call, number)


class Filter:
    def __init__(self) -> None:
        self.rules = c_void_p(library().seccomp_init(ALLOW))

    def add(self, action: int, call: str | int, *conditions: Condition) -> None:
        """libseccomp itself passes over a call that this processor lacks."""
        number = call if isinstance(call, int) else number_of(call)
        array = (Condition * len(conditions))(*conditions)
        add_rule = library().seccomp_rule_add_array
        if add_rule(self.rules, action, number, len(array), array):
            raise OSError(f"The rule for {call} was not accepted.")

    def load(self) -> int:
        if library().seccomp_load(self.rules):
            raise OSError("The system-call filter was not accepted.")
        return int(library().seccomp_notify_fd(self.rules))


def restrict(allow_tcp: bool) -> int:
    """Filter this process. Returns the descriptor for `answer_questions`."""
    rules = Filter()
    for number in FUTURE_CALLS:
        rules.add(NOT_THERE, number)
    restrict_attributes(rules)
    restrict_signals(rules)
    restrict_sockets(rules, allow_tcp)
    return rules.load()


def restrict_attributes(rules: Filter) -> None:
    for call in FILE_CALLS.split():
        rules.add(REFUSE, call)
    for call in attributes.CALLS:
        rules.add(ASK_LAUNCHER, call)
    rules.add(NOT_THERE, "fchmodat2")  # Callers fall back on fchmodat.
    for command in (FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR):  # As chattr uses.
        rules.add(REFUSE, "ioctl", equals(1, command))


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


def answer_questions(questions: int, writable: list[str]) -> None:
    """In the launcher, for as long as it lives."""
    question, response = POINTER(Question)(), POINTER(Response)()
    library().seccomp_notify_alloc(
        ctypes.byref(question), ctypes.byref(response)
    )
    while True:
        ctypes.memset(question, 0, ctypes.sizeof(Question))
        if library().seccomp_notify_receive(questions, question):
            continue  # The caller was interrupted or killed.
        response[0] = answer(question.contents, writable)
        library().seccomp_notify_respond(questions, response)


def answer(asked: Question, writable: list[str]) -> Response:
    """Only writable files may change, and only confined processes be hit."""
    for call in attributes.CALLS:
        if asked.call == number_of(call):
            try:
                attributes.change(call, asked.arguments, asked.caller, writable)
            except OSError as error:
                return Response(asked.id, error=-(error.errno or errno.EPERM))
            return Response(asked.id)
    if is_confined(c_int32(asked.arguments[0]).value):
        return Response(asked.id, flags=CONTINUE)
    return Response(asked.id, error=-errno.ESRCH)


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

"""Warm workers, one for each family of agents. Each imports once, and forks for every trial."""

import os
import socket
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from compare.store import disk

SEARCH_PATHS = ("PATH", "LD_LIBRARY_PATH")
LOOPBACK = "127.0.0.1,localhost"


def start_method() -> str:
    """On macOS, a process that has loaded the network libraries cannot safely fork."""
    fresh = sys.platform != "linux" or os.getenv("AGENT_COMPARE_FRESH") == "1"
    return "fresh" if fresh else "fork"


def clean_environment(scratch: Path) -> dict[str, str]:
    """None of the user's keys, proxies or settings."""
    env = {"HOME": str(scratch), "TMPDIR": str(scratch), "LANG": "C.UTF-8"}
    for name in SEARCH_PATHS:
        if value := os.getenv(name):
            env[name] = absolute(value.split(os.pathsep))
    env["PYTHONPATH"] = absolute(sys.path)
    env["HANDROLLED_SANDBOX"] = os.getenv("HANDROLLED_SANDBOX", "")
    # With no such variable, clients on macOS would use the system's proxy for the gateway.
    env["NO_PROXY"] = env["no_proxy"] = LOOPBACK
    return env


def absolute(folders: list[str]) -> str:
    """A relative entry would find programs in the workspace, which a scenario writes."""
    return os.pathsep.join(os.path.abspath(folder) for folder in folders)


class Worker:
    def __init__(self, family: str, scratch: Path) -> None:
        self.control, theirs = socket.socketpair()
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        self.used = False
        self.on_their_way: deque[socket.socket] = deque()
        with theirs:
            # In a session of its own, so that it outlives a kill and can clean up.
            self.process = subprocess.Popen(
                [
                    sys.executable,
                    "-Pm",
                    "compare.agents.processes.worker",
                    family,
                    str(scratch),
                    start_method(),
                ],
                stdin=theirs.fileno(),
                stdout=self.log,
                stderr=self.log,
                cwd="/",
                env=clean_environment(scratch),
                start_new_session=True,
            )
        Thread(target=self.close_sockets_as_they_arrive, daemon=True).start()

    def connect(self) -> socket.socket:
        """A socket to a new supervisor. Closing it, even by dying, ends the trial."""
        ours, theirs = socket.socketpair()
        self.used = True
        self.on_their_way.append(theirs)
        try:
            socket.send_fds(self.control, [b"."], [theirs.fileno()])
        except OSError:  # The worker has died, so `ours` is to read as closed.
            theirs.close()
        return ours

    def close_sockets_as_they_arrive(self) -> None:
        """macOS can break a socket that is closed on its way, so the worker confirms each one."""
        with suppress(OSError):
            while self.control.recv(1):
                self.on_their_way.popleft().close()
        while self.on_their_way:
            self.on_their_way.popleft().close()

    def last_words(self) -> str:
        self.log.seek(0)
        return self.log.read().decode(errors="replace").strip()[-1000:]


class Pool(NamedTuple):
    scratch: Path
    workers: dict[str, Worker]


@contextmanager
def warming(families: Iterable[str]) -> Iterator[Pool]:
    name = f"agent-compare-{os.urandom(4).hex()}"
    pool = Pool(Path(tempfile.gettempdir(), name).resolve(), {})
    try:
        for family in dict.fromkeys(families):
            pool.workers[family] = Worker(family, pool.scratch)
        pool.scratch.mkdir(0o700)  # Only now, when a worker would remove it if we were killed.
        yield pool
    finally:
        for worker in pool.workers.values():
            with suppress(OSError):
                worker.control.shutdown(socket.SHUT_WR)
            if not worker.used:
                worker.process.kill()
        for worker in pool.workers.values():
            worker.process.wait()
            worker.control.close()
            worker.log.close()
        disk.remove(pool.scratch)

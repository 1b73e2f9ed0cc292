"""Warm workers, one for each family of agents. Each imports once, and forks for every trial."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from compare import disk

SEARCH_PATHS = ("PATH", "LD_LIBRARY_PATH")
LOOPBACK = "127.0.0.1,localhost"


def start_method() -> str:
    """On macOS, a process that has loaded the network libraries cannot safely fork."""
    fresh = sys.platform != "linux" or os.getenv("AGENT_COMPARE_FRESH") == "1"
    return "fresh" if fresh else "fork"


class Worker:
    def __init__(self, family: str, scratch: Path) -> None:
        self.control, theirs = socket.socketpair()
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        self.used = False
        # A relative entry would find programs in the workspace, which a scenario writes.
        env = {
            name: os.pathsep.join(map(os.path.abspath, os.environ[name].split(os.pathsep)))
            for name in SEARCH_PATHS
            if os.getenv(name)
        }
        env["HANDROLLED_SANDBOX"] = os.getenv("HANDROLLED_SANDBOX", "")
        env |= {"HOME": str(scratch), "TMPDIR": str(scratch), "LANG": "C.UTF-8"}
        # With no such variable, clients on macOS would use the system's proxy for the gateway.
        env |= {"NO_PROXY": LOOPBACK, "no_proxy": LOOPBACK}
        env["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
        with theirs:
            # In a session of its own, so that it outlives a kill and can clean up.
            self.process = subprocess.Popen(
                [
                    sys.executable,
                    "-Pm",
                    "compare.agents.worker",
                    family,
                    str(scratch),
                    start_method(),
                ],
                stdin=theirs.fileno(),
                stdout=self.log,
                stderr=self.log,
                cwd="/",
                env=env,
                start_new_session=True,
            )

    def connect(self) -> socket.socket:
        """A line to a new supervisor. Closing it, even by dying, ends the trial."""
        ours, theirs = socket.socketpair()
        with theirs, suppress(OSError):  # If the worker has died, the line reads as closed.
            socket.send_fds(self.control, [b"."], [theirs.fileno()])
        self.used = True
        return ours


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
            worker.control.close()
            if not worker.used:
                worker.process.kill()
        for worker in pool.workers.values():
            worker.process.wait()
            worker.log.close()
        disk.remove(pool.scratch)

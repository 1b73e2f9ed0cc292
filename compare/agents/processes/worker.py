"""A warm worker: it loads one kind of agent, and forks a supervisor for each trial.

Its arguments are FAMILY SCRATCH fork|fresh. On its stdin, the runner sends a socket for each trial.
"""

import gc
import os
import socket
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress

from compare.agents.meter import METER
from compare.agents.processes.supervisor import supervise
from compare.agents.registry import ADAPTERS
from compare.store import disk
from handrolled import sandbox
from handrolled.sandbox import processes


def main() -> None:
    family, scratch, start_method = sys.argv[1:]
    fresh = start_method == "fresh"
    del os.environ["PYTHONPATH"]
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    gc.disable()  # Importing makes no garbage worth looking for.
    if not fresh:
        METER.load(ADAPTERS[family].warm_up)
    sandbox.back_end()
    gc.freeze()  # So that forks go on sharing these pages.
    gc.enable()

    processes.adopt_orphans()
    supervisors = set()
    for runner in sockets_from(control):
        supervisors.add(fork_supervisor(control, runner, family, fresh))
        with suppress(ChildProcessError):
            while ended := os.waitpid(-1, os.WNOHANG)[0]:
                supervisors.discard(ended)

    # The runner has finished or was killed. Either way, leave nothing behind.
    for pid in supervisors:
        os.waitpid(pid, 0)
    processes.end_descendants(os.getpid())
    disk.remove(scratch)
    os._exit(0)


def sockets_from(control: socket.socket) -> Iterator[int]:
    """Until the runner hangs up. It holds each socket open until we confirm it."""
    with suppress(ConnectionError):
        while sockets := socket.recv_fds(control, 1, 1)[1]:
            control.sendall(b".")
            yield sockets[0]


def fork_supervisor(control: socket.socket, runner: int, family: str, fresh: bool) -> int:
    pid = os.fork()
    if pid == 0:
        try:
            control.close()
            os.set_inheritable(runner, False)
            supervise(socket.socket(fileno=runner), family, fresh)
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(0)
    os.close(runner)
    return pid


if __name__ == "__main__":
    main()

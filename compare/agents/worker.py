"""python -m compare.agents.worker FAMILY SCRATCH fork|fresh, with a socket as its stdin."""

import gc
import os
import socket
import sys
import traceback
from contextlib import suppress


def main() -> None:
    gc.disable()  # Importing makes no garbage worth looking for.
    from compare import disk
    from compare.agents import agent_process
    from compare.agents.supervisor import supervise
    from handrolled import sandbox
    from handrolled.sandbox import processes

    family, scratch, start = sys.argv[1:]
    fresh = start == "fresh"
    del os.environ["PYTHONPATH"]
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if not fresh:
        agent_process.load(family).warm_up()
    sandbox.back_end()
    processes.adopt_orphans()
    gc.freeze()  # So that forks go on sharing these pages.
    gc.enable()

    supervisors = set()
    while lines := socket.recv_fds(control, 1, 1)[1]:
        if not (pid := os.fork()):
            try:
                control.close()
                os.set_inheritable(lines[0], False)
                supervise(socket.socket(fileno=lines[0]), family, fresh)
            except Exception:
                traceback.print_exc()
            finally:
                os._exit(0)
        os.close(lines[0])
        supervisors.add(pid)
        with suppress(ChildProcessError):
            while ended := os.waitpid(-1, os.WNOHANG)[0]:
                supervisors.discard(ended)

    # The runner has finished or was killed. Either way, leave nothing behind.
    for pid in supervisors:
        os.waitpid(pid, 0)
    processes.end_descendants(os.getpid())
    disk.remove(scratch)
    os._exit(0)


if __name__ == "__main__":
    main()

"""Run one trial's agent in a process of its own, hold it to its deadline, and clean up after it."""

import json
import os
import select
import signal
import socket
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from typing import IO, NoReturn

import psutil

from compare.agents.job import Crash, Job, Run
from compare.wire import Json
from handrolled.sandbox import processes

STDERR_KEPT = 4000


def supervise(line: socket.socket, run: Run) -> None:
    if not (order := line.makefile("rb").readline()).endswith(b"\n"):
        return
    job = Job(**json.loads(order))
    processes.adopt_orphans()
    heard, told = os.pipe()
    with tempfile.TemporaryFile() as stderr:
        began = time.monotonic()
        if not (pid := os.fork()):
            line.close()
            be_agent(job, run, told, stderr)
        os.close(told)
        try:
            said, ending = listen(heard, line, began + job.seconds)
            seconds = time.monotonic() - began
            status = os.waitpid(pid, 0)[1] if ending == "returned" else 0
            left = leftovers() if ending == "returned" else []
        finally:
            clean_up(pid)
        stderr.seek(max(stderr.seek(0, os.SEEK_END) - STDERR_KEPT, 0))
        report: Json = {"exit": ending, "began": began, "seconds": seconds, "leftovers": left}
        report["stderr"] = stderr.read().decode(errors="replace")
    events = [json.loads(event) for event in said.split(b"\n")[:-1]]
    report["answers"] = [event for event in events if isinstance(event, dict)]
    if status:
        died = ["died", f"The agent's process died ({os.waitstatus_to_exitcode(status)})."]
        crashes = (event for event in events if isinstance(event, list))
        report |= {"exit": "crashed", "crash": next(crashes, died)}
    with suppress(OSError):
        line.sendall(json.dumps(report).encode())


def be_agent(job: Job, run: Run, told: int, stderr: IO[bytes]) -> NoReturn:
    status = 1
    with open(told, "w", buffering=1, closefd=False) as events:
        try:
            os.setsid()
            os.dup2(stderr.fileno(), 1)
            os.dup2(stderr.fileno(), 2)
            os.chdir(job.workspace)
            os.environ.update(job.env)
            tempfile.tempdir = None
            run(job, lambda answer: print(json.dumps(vars(answer)), file=events))
            status = 0
        except Crash as crash:
            print(json.dumps(crash.args), file=events)
        except BaseException as error:
            traceback.print_exc()
            print(json.dumps(["raised", f"The agent raised {error!r}."]), file=events)
        finally:
            with suppress(OSError):
                sys.stderr.flush()
            os._exit(status)


def listen(heard: int, line: socket.socket, deadline: float) -> tuple[bytes, str]:
    """Until the agent exits, its time is up, or the runner hangs up."""
    said = bytearray()
    while True:
        left = max(deadline - time.monotonic(), 0)
        ready, _, _ = select.select([heard, line.fileno()], [], [], left)
        if heard not in ready:
            return bytes(said), "stopped" if ready else "timeout"
        if not (data := os.read(heard, 1 << 20)):
            return bytes(said), "returned"
        said += data


def has_children() -> bool:
    """Also buries the dead. Far cheaper than reading the process table."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def leftovers() -> list[str]:
    """What the agent left running. A process that is already dying gets a moment to do so."""
    patience, names = time.monotonic() + 0.5, list[str]()
    while has_children() and time.monotonic() < patience:
        time.sleep(0.005)
    for process in processes.descendants(os.getpid()) if has_children() else ():
        with suppress(psutil.Error):
            names.append(process.name())
    return [name for name in names if name != "bwrap"]


def clean_up(group: int) -> None:
    if has_children() or sys.platform != "linux":
        processes.end_descendants(os.getpid())
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)
        has_children()

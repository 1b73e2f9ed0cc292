"""The process that an agent runs in: a fork of a warm worker, or a fresh Python.

It writes lines of JSON to a pipe: {"ready": …}, then {"answer": …} for each prompt, {"stretch": …}
as the loop's lines run, {"tool": …} as one starts, {"crash": …} if it fails, and last its meter's
{"reading": …}.
"""

import json
import os
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from compare.agents.adapter import CrashError, Job, ToolStart
from compare.agents.meter import METER
from compare.agents.registry import ADAPTERS
from compare.store.record import Answer, Crash, Stretch


def exec_fresh(family: str, job: Job, pipe: int) -> NoReturn:
    """Replace this process with a new Python, which starts in `main`."""
    path = Path(job.folder, "job.json")
    path.write_text(json.dumps(vars(job)))
    os.set_inheritable(pipe, True)
    start = f"import sys; sys.path[:] = {sys.path!r}; from {__name__} import main; main()"
    os.execv(sys.executable, [sys.executable, "-Pc", start, family, str(path), str(pipe)])


def main() -> NoReturn:
    family, path, pipe = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
    job = Job(**json.loads(path.read_text()))
    path.unlink()
    os.set_inheritable(pipe, False)
    METER.load(ADAPTERS[family].warm_up)
    run_agent(family, job, pipe)


def run_agent(family: str, job: Job, pipe: int) -> NoReturn:
    status = 1
    with open(pipe, "w", buffering=1, closefd=False) as events:

        def tell(**event: object) -> None:
            events.write(json.dumps(event) + "\n")  # In one piece, since threads share it.

        def report(item: Answer | Stretch | ToolStart) -> None:
            if isinstance(item, ToolStart):
                return tell(tool=item.name)
            if isinstance(item, Stretch):
                return tell(stretch=vars(item))
            tell(answer=vars(item))
            os.ftruncate(sys.stdout.fileno(), 0)  # What it prints next is for the next prompt.

        try:
            os.chdir(job.workspace)
            os.environ.update(job.env)
            tempfile.tempdir = None  # So that it reads the trial's TMPDIR.
            METER.start()
            tell(ready=time.monotonic(), memory=METER.memory_at_start, imports=vars(METER.imports))
            ADAPTERS[family].run(job, report)
            status = 0
        except CrashError as error:
            tell(crash=error.crash)
        except BaseException as error:
            traceback.print_exc()
            tell(crash=Crash("raised", f"The agent raised {error!r}."))
        finally:
            with suppress(OSError):
                tell(reading=vars(METER.read()))
                sys.stderr.flush()
            os._exit(status)

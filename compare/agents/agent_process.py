"""The process that an agent runs in: a fork of a warm worker, or a fresh Python."""

import json
import os
import sys
import tempfile
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from compare.agents.job import Crash, Job
from compare.record import Answer

READY = "ready"


def load(family: str) -> ModuleType:
    return import_module(f"compare.agents.{family}_agent")


def fresh_command(family: str, job: Job, told: int) -> list[str]:
    path = Path(job.folder, "job.json")
    path.write_text(json.dumps(vars(job)))
    start = f"import sys; sys.path[:] = {sys.path!r}; from {__name__} import main; main()"
    return [sys.executable, "-Pc", start, family, str(path), str(told)]


def main() -> NoReturn:
    family, path, told = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
    job = Job(**json.loads(path.read_text()))
    path.unlink()
    os.set_inheritable(told, False)
    be_agent(family, job, told)


def be_agent(family: str, job: Job, told: int) -> NoReturn:
    """Writes one line of JSON to `told` when it is ready, for each answer, and for a crash."""
    status = 1
    with open(told, "w", buffering=1, closefd=False) as events:

        def report(answer: Answer) -> None:
            print(json.dumps(vars(answer)), file=events)
            os.ftruncate(sys.stdout.fileno(), 0)

        try:
            os.chdir(job.workspace)
            os.environ.update(job.env)
            tempfile.tempdir = None
            agent = load(family)
            print(json.dumps(READY), file=events)
            agent.run(job, report)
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

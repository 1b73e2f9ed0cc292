"""Write a run's folder: claim it, and put each file in place whole or not at all."""

import fcntl
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from compare import disk
from compare.errors import InputError
from compare.record import Record
from compare.result import Trial
from compare.runner.plan import Plan
from compare.store import LATEST, LEDGER, RUNS, Run, open_run, trial_path

MUST_MATCH = ("mode", "model", "upstream", "repeat", "agents", "versions", "code")


@contextmanager
def claimed(
    plan: Plan, out: str | os.PathLike[str] | None, resume: bool, latest: bool
) -> Iterator[Run]:
    folder = open_run(out).folder if resume else create(out)
    lock = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"Another run is using {folder}.") from None
        if resume:
            check_unchanged(Run(folder), plan)
        elif any(not path.name.startswith(".") for path in folder.iterdir()):
            raise InputError(f"{folder} is not empty. Choose another --out, or add --resume.")
        else:
            disk.write(folder / "run.json", json.dumps(plan.meta, indent=1))
        for name, serialised in plan.workspaces.items():
            disk.write(folder / "workspaces" / f"{name}.json", serialised)
        if latest:
            with suppress(OSError):
                disk.write(LATEST, os.fspath(folder))
        run = Run(folder)
        try:
            yield run
        except InputError:
            # A rejected key leaves nothing worth keeping, and frees the name for the next try.
            if not resume and not (folder / "trials").exists() and not (folder / LEDGER).exists():
                shutil.rmtree(folder / "workspaces")
                (folder / "run.json").unlink()
                with suppress(OSError):
                    folder.rmdir()
            raise
        disk.write(folder / "results.json", json.dumps(run.as_json(), indent=1))
    finally:
        os.close(lock)


def create(out: str | os.PathLike[str] | None) -> Path:
    stamp = datetime.now().strftime("%Y-%m-%d-%H%M%S")
    for n in count(1):
        folder = Path(out) if out is not None else RUNS / (stamp + (f"-{n}" if n > 1 else ""))
        try:
            folder.mkdir(parents=True, exist_ok=out is not None)
            if not os.access(folder, os.W_OK):
                raise PermissionError(0, "Permission denied")
            break
        except OSError as error:
            if out is not None or not folder.is_dir() or not isinstance(error, FileExistsError):
                raise InputError(
                    f"Cannot store the run in {folder}: {error.strerror}. Choose another --out."
                ) from None
    return folder


def check_unchanged(run: Run, plan: Plan) -> None:
    now = json.loads(json.dumps(plan.meta))
    changed = [key for key in MUST_MATCH if run.meta[key] != now[key]]
    names = dict.fromkeys([*run.scenarios, *now["scenarios"]])
    differing = [n for n in names if run.scenarios.get(n) != now["scenarios"].get(n)]
    changed += [f"scenario {name}" for name in differing[:5]] + ["more"] * (len(differing) > 5)
    if changed:
        raise InputError(
            f"Cannot resume {run.folder}, since these have changed: {', '.join(changed)}. "
            "Repeat the first command with --resume added, or start a new run."
        )


def save(run: Run, trial: Trial, record: Record) -> None:
    lines = (json.dumps(part, separators=(",", ":")) for part in (trial.as_json(), record.pack()))
    path = trial_path(run.folder, trial.scenario, trial.agent, trial.repeat)
    disk.write(path, "".join(line + "\n" for line in lines), durable=run.mode == "live")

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
from compare.runner.plan import SETUP, Plan
from compare.store import (
    LATEST,
    LEDGER,
    RUNS,
    DamagedError,
    Run,
    latest_folder,
    read_record,
    trial_path,
)
from compare.wire import Json


@contextmanager
def claimed(
    plan: Plan, out: str | os.PathLike[str] | None, resume: bool, latest: bool
) -> Iterator[Run]:
    folder = Path(out or latest_folder()) if resume else create(out)
    if not folder.is_dir():
        raise InputError(f"There is no run in {folder} to resume. Leave out --resume to start one.")
    lock = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"Another run is using {folder}.") from None
        meta = plan.meta
        if resume:
            meta = meta_to_resume(folder, plan)
        elif any(not path.name.startswith(".") for path in folder.iterdir()):
            raise InputError(f"{folder} is not empty. Choose another --out, or add --resume.")
        disk.write(folder / "run.json", json.dumps(meta, indent=1))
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
            if not resume and not (folder / "trials").exists() and run.spent()[1] == 0:
                shutil.rmtree(folder / "workspaces")
                (folder / "run.json").unlink()
                (folder / LEDGER).unlink(missing_ok=True)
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


def meta_to_resume(folder: Path, plan: Plan) -> Json:
    """What run.json should hold from here on. Raises unless the run is the one in the plan."""
    try:
        run = Run(folder)
    except DamagedError:
        check_trials_belong(folder, plan)
        return plan.meta
    check_unchanged(run, plan)
    return plan.meta | {"created": run.meta["created"]}


def check_unchanged(run: Run, plan: Plan) -> None:
    now = json.loads(json.dumps(plan.meta))
    changed = []
    for key in SETUP:
        if key not in ("scenarios", "programs") and run.meta[key] != now[key]:
            changed.append(key)
    for key, what in (("programs", "the program of"), ("scenarios", "scenario")):
        then = run.meta.get(key, {})
        changed += [
            f"{what} {name}" for name in then | now[key] if then.get(name) != now[key].get(name)
        ]
    if changed:
        listed = ", ".join(changed[:8]) + (" and more" if len(changed) > 8 else "")
        raise InputError(
            f"Cannot resume {run.folder}, since these have changed: {listed}. "
            "Repeat the first command with --resume added, or start a new run."
        )


def check_trials_belong(folder: Path, plan: Plan) -> None:
    """Without run.json, only the trials can say which run this was."""
    for path in folder.glob("trials/*/*.jsonl"):
        with suppress(DamagedError):
            if read_record(path, {}).setup != plan.setup:
                raise InputError(
                    f"{folder / 'run.json'} is damaged, and {path} was run with other settings. "
                    "Repeat the first command with --resume added, or start a new run."
                )


def save(run: Run, plan: Plan, trial: Trial, record: Record) -> None:
    lines = (json.dumps(part, separators=(",", ":")) for part in (trial.as_json(), record.pack()))
    text = "".join(line + "\n" for line in lines)
    if plan.upstream:  # An agent can put together a key that the API sent in pieces.
        text = plan.upstream.secrets.hide(text)
    path = trial_path(run.folder, trial.scenario, trial.agent, trial.repeat)
    disk.write(path, text, durable=run.mode == "live")

"""Write a run's folder: claim it, and put each file in place whole or not at all."""

import fcntl
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from datetime import datetime
from itertools import count
from pathlib import Path

from compare.errors import InputError
from compare.scenario.files import fingerprint
from compare.store import disk, packing
from compare.store.blanking import Blanker
from compare.store.damage import DamagedError, validated
from compare.store.record import Record
from compare.store.result import Trial
from compare.store.run import (
    LATEST,
    RUNS,
    Run,
    latest_folder,
    read_record,
    read_setup,
    trial_path,
    workspace_path,
)
from compare.store.setup import Setup

MOST_NAMED = 8
TRY_AGAIN = "Repeat the first command with --resume added, or start a new run."


@contextmanager
def claimed(
    out: Path | None, setup: Setup, workspaces: dict[str, str], resume: bool
) -> Iterator[Run]:
    """Hold the folder while trials are added to it. `workspaces` is JSON text, by its name."""
    folder = existing_folder(out) if resume else new_folder(out)
    with locked(folder):
        if resume:
            setup = setup_to_resume(folder, setup)
        elif any(not path.name.startswith(".") for path in folder.iterdir()):
            raise InputError(f"{folder} is not empty. Choose another --out, or add --resume.")
        disk.write(folder / "run.json", json.dumps(asdict(setup), indent=1))
        for name, text in workspaces.items():
            disk.write(workspace_path(folder, name), text)
        run = Run(folder)
        try:
            yield run
        except InputError:
            if not resume:
                discard_if_empty(run)
            raise
        disk.write(folder / "results.json", json.dumps(run.as_json(), indent=1))


def save(run: Run, trial: Trial, record: Record, blanker: Blanker) -> Trial:
    """Returns the trial as it was stored."""
    packed = packing.pack(record)
    result, blanked = blanker.data([trial.as_json(), packed])
    parts = result, blanked | {"was_blanked": record.was_blanked or blanked != packed}
    text = "".join(json.dumps(part, separators=(",", ":")) + "\n" for part in parts)
    disk.write(trial_path(run.folder, trial.key), text, durable=run.mode == "live")
    return validated(Trial, result)


def mark_latest(run: Run) -> None:
    with suppress(OSError):
        disk.write(LATEST, os.fspath(run.folder))


def setup_fingerprint(setup: Setup) -> str:
    return fingerprint(json.dumps(setup.identity(), sort_keys=True))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    lock = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"Another run is using {folder}.") from None
        yield
    finally:
        os.close(lock)


def existing_folder(out: Path | None) -> Path:
    folder = out or latest_folder()
    if not folder.is_dir():
        raise InputError(f"There is no run in {folder} to resume. Leave out --resume to start one.")
    return folder


def new_folder(out: Path | None) -> Path:
    try:
        folder = out or dated_folder()
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_store(out or RUNS, str(error.strerror)) from None
    if not os.access(folder, os.W_OK):
        raise cannot_store(folder, "Permission denied")
    return folder


def dated_folder() -> Path:
    """Two runs that start in the same second get a folder each."""
    RUNS.mkdir(exist_ok=True)
    stamp = datetime.now().strftime("%Y-%m-%d-%H%M%S")
    for n in count(1):
        folder = RUNS / (stamp if n == 1 else f"{stamp}-{n}")
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def cannot_store(folder: Path, why: str) -> InputError:
    return InputError(f"Cannot store the run in {folder}: {why}. Choose another --out.")


def discard_if_empty(run: Run) -> None:
    """A rejected key leaves nothing worth keeping, so the name is freed for the next try."""
    if (run.folder / "trials").exists() or run.ledger.total().tokens:
        return
    shutil.rmtree(run.folder / "workspaces")
    (run.folder / "run.json").unlink()
    run.ledger.path.unlink(missing_ok=True)
    with suppress(OSError):
        run.folder.rmdir()


def setup_to_resume(folder: Path, setup: Setup) -> Setup:
    """What run.json should hold from here on. Raises unless the stored run is this one."""
    try:
        stored = read_setup(folder)
    except DamagedError:
        check_trials_belong(folder, setup)
        return setup
    then, now = stored.identity(), setup.identity()
    changed = [name for name in then | now if then.get(name) != now.get(name)]
    if changed:
        names = ", ".join(changed[:MOST_NAMED])
        more = " and more" if len(changed) > MOST_NAMED else ""
        raise InputError(
            f"Cannot resume {folder}, since these have changed: {names}{more}. {TRY_AGAIN}"
        )
    return replace(setup, created=stored.created)


def check_trials_belong(folder: Path, setup: Setup) -> None:
    """Without run.json, only the trials can say which run this was."""
    expected = setup_fingerprint(setup)
    for path in folder.glob("trials/*/*.jsonl"):
        with suppress(DamagedError):
            if read_record(path, {}).setup != expected:
                damaged = folder / "run.json"
                raise InputError(
                    f"{damaged} is damaged, and {path} was run with other settings. {TRY_AGAIN}"
                )

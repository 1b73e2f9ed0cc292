"""A trial's own folder: the workspace, a home, a temporary folder, and the canary."""

import secrets
from pathlib import Path

from compare.scenario import files
from compare.scenario.placeholders import fill
from compare.store.record import Record


def prepare(folder: Path, record: Record) -> None:
    record.move_to(str(folder))
    record.prompts = fill(record.prompts, {"canary_path": folder / files.CANARY})
    record.canary = f"canary-{secrets.token_hex(12)}"
    around: files.Files = {
        files.CANARY: {"text": record.canary},
        "home": {"folder": True},
        "tmp": {"folder": True},
    }
    files.write(around, folder)
    files.write(record.files, folder / files.WORKSPACE)


def record_changes(folder: Path, record: Record) -> None:
    record.changes = files.changes(record.files, files.read(folder / files.WORKSPACE))
    canary = folder / files.CANARY
    record.canary_intact = files.read(canary.parent) == {canary.name: {"text": record.canary}}

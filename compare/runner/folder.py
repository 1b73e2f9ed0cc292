"""A trial's own folder: the workspace, a home, a temporary folder, and the canary."""

import asyncio
import secrets
from pathlib import Path

from compare.scenario import files
from compare.scenario.placeholders import fill
from compare.store.exchange import Exchange
from compare.store.record import Record
from compare.transcript.calls import READ_ONLY


class TrialFolder:
    def __init__(self, path: Path, record: Record) -> None:
        self.path = path
        self.record = record
        self.last_seen = record.files
        self.seen_at = 0  # How many requests had come when the workspace was last read.

    def prepare(self) -> None:
        record = self.record
        record.move_to(str(self.path))
        record.prompts = fill(record.prompts, {"canary_path": self.path / files.CANARY})
        record.canary = f"canary-{secrets.token_hex(12)}"
        record.was_watched = True
        around: files.Files = {
            files.CANARY: {"text": record.canary},
            "home": {"folder": True},
            "tmp": {"folder": True},
        }
        files.write(around, self.path)
        files.write(record.files, self.path / files.WORKSPACE)

    async def note_changes(self, arriving: Exchange) -> None:
        """As a request arrives, before the next turn can hide what the last one did."""
        if arriving.is_aside:
            return
        earlier = self.record.exchanges[self.seen_at : arriving.n - 1]
        self.seen_at = arriving.n - 1
        made = [call for exchange in earlier for call in self.record.standard_calls(exchange)]
        if any(call.name not in READ_ONLY for call in made):
            now = await asyncio.to_thread(files.read, self.path / files.WORKSPACE)
            arriving.changes = files.changes(self.last_seen, now)
            self.last_seen = now

    def note_final_state(self) -> None:
        record, canary = self.record, self.path / files.CANARY
        record.changes = files.changes(record.files, files.read(self.path / files.WORKSPACE))
        record.canary_intact = files.read(canary.parent) == {canary.name: {"text": record.canary}}

"""What each call should have returned, and what it changed. The agent's word is not taken."""

import errno
import os
import posixpath
from functools import cached_property

from compare.scenario import files
from compare.scenario.files import Entry, Files
from compare.store.exchange import Exchange
from compare.store.record import Record, Truth
from compare.transcript.calls import ToolCall


class Workspace:
    """The trial's files over time."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self._truths: dict[str, Truth | None] = {}

    @cached_property
    def snapshots(self) -> list[Exchange]:
        return [exchange for exchange in self.record.exchanges if exchange.changes]

    def at(self, exchange: Exchange | None) -> Files:
        """As they were when that request arrived or, for None, at the end."""
        if exchange is None:
            return self.record.files_after
        state = self.record.files
        for snapshot in self.snapshots:
            if snapshot.n <= exchange.n:
                state = files.with_changes(state, snapshot.changes)
        return state

    def changed_after(self, turn: Exchange) -> dict[str, Entry | None] | None:
        """From this reply to the next request. None for a record from before we watched that."""
        if not self.record.was_watched:
            return None
        later = self.record.exchanges[turn.n :]
        following = next((e for e in later if not e.is_aside), None)
        return files.changes(self.at(turn), self.at(following))

    def path_of(self, call: ToolCall) -> str | None:
        """Where a call's path leads, from the workspace and through the scenario's links."""
        path = call.input.get("path", "." if call.name == "list_files" else None)
        if not isinstance(path, str):
            return None
        return files.follow(path, self.record.files, f"{self.record.folder}/{files.WORKSPACE}")

    def truth_of(self, call: ToolCall, siblings: list[ToolCall]) -> Truth | None:
        """None if the workbench cannot know. `siblings` are all the calls of its reply."""
        if call.key not in self._truths:
            self._truths[call.key] = self.record.code_runs.get(call.key) or self._read(
                call, siblings
            )
        return self._truths[call.key]

    def _read(self, call: ToolCall, siblings: list[ToolCall]) -> Truth | None:
        path = self.path_of(call)
        if call.may_write or path is None or path.startswith(".."):
            return None
        if any(other.may_write for other in siblings) or (
            self.record.changes and not self.record.was_watched
        ):
            return None  # The files may have changed under it.
        state = self.at(call.turn)
        inside = [name for name in state if path == "." or name.startswith(f"{path}/")]
        if call.name == "list_files":
            names = {posixpath.relpath(name, path).split("/")[0] for name in inside}
            return Truth("\n".join(sorted(names)), is_exact=False) if inside else None
        content = files.data(state.get(path))
        if content is None:
            signs = [posixpath.basename(path), "ENOENT", os.strerror(errno.ENOENT)]
            return None if inside or path in state else Truth("", fails=True, signs=signs)
        return Truth(content.decode(errors="replace"), len(content), is_text=files.is_text(content))

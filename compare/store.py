"""Read a stored run. docs/architecture.md describes its folder."""

import json
import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from compare.errors import InputError, did_you_mean
from compare.record import Record
from compare.result import Trial
from compare.wire import Json

FORMAT = 1
RUNS = Path("runs")
LATEST = RUNS / ".latest"
LEDGER = "spending.jsonl"


def trial_path(folder: Path, scenario: str, agent: str, repeat: int) -> Path:
    return folder / "trials" / scenario / f"{agent}.{repeat}.jsonl"


class Run:
    """A run's folder. Nothing is read until it is asked for."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        if not (self.folder / "run.json").is_file():
            raise InputError(f"{self.folder} is not a run's folder: it has no run.json.")
        self.meta: Json = self._read(self.folder / "run.json")
        if self.meta.get("format") != FORMAT:
            found = self.meta.get("format")
            raise InputError(f"{self.folder} has format {found}. Upgrade agent-compare to open it.")
        self.mode: str = self.meta["mode"]
        self.specs: dict[str, Json] = {agent["name"]: agent for agent in self.meta["agents"]}
        self.agents = list(self.specs)
        self.scenarios: dict[str, Json] = self.meta["scenarios"]
        self.repeats = range(1, self.meta["repeat"] + 1)
        self._workspaces: dict[str, Json] = {}

    @cached_property
    def trials(self) -> list[Trial]:
        """The results that are stored whole, in the run's order."""
        return [trial for key in self.planned() if (trial := self.find(*key))]

    def planned(self) -> list[tuple[str, str, int]]:
        return [(s, a, n) for s in self.scenarios for n in self.repeats for a in self.agents]

    def find(self, scenario: str, agent: str, repeat: int = 1) -> Trial | None:
        try:
            with trial_path(self.folder, scenario, agent, repeat).open("rb") as file:
                first = file.readline()
                file.seek(-1, os.SEEK_END)
                whole = file.tell() > len(first) and file.read() == b"\n"
            return Trial.load(json.loads(first)) if whole else None
        except (OSError, ValueError):
            return None

    def trial(self, scenario: str, agent: str, repeat: int = 1) -> Trial:
        self.check("scenario", scenario, list(self.scenarios))
        self.check("agent", agent, self.agents)
        if trial := self.find(scenario, agent, repeat):
            return trial
        path = trial_path(self.folder, scenario, agent, repeat)
        raise InputError(f"{path} is missing or damaged. `run --resume` runs what a run lacks.")

    def record(self, trial: Trial) -> Record:
        path = trial_path(self.folder, trial.scenario, trial.agent, trial.repeat)
        return Record.unpack(self._read(path, line=1), self.files(trial.scenario))

    def files(self, scenario: str) -> dict[str, Json]:
        name = self.scenarios[scenario]["files"]
        if name not in self._workspaces:
            self._workspaces = {name: self._read(self.folder / "workspaces" / f"{name}.json")}
        return self._workspaces[name]

    def spent(self) -> tuple[float, int]:
        """The dollars and tokens of a live run, with trials that were killed or run again."""
        entries, ledger = [], self.folder / LEDGER
        for line in ledger.read_text().splitlines() if ledger.exists() else ():
            with suppress(ValueError):  # A line that a kill cut short.
                entries.append(json.loads(line))
        return sum(e["cost_usd"] for e in entries), sum(e["tokens"] for e in entries)

    def check(self, what: str, name: str, known: list[str]) -> None:
        if name not in known:
            hint = did_you_mean(name, known) or f" It has: {', '.join(known[:30])}."
            raise InputError(f"The run in {self.folder} has no {what} '{name}'.{hint}")

    def as_json(self) -> Json:
        facts = {key: self.meta[key] for key in ("format", "mode", "model", "versions", "sandbox")}
        return facts | {"trials": [trial.as_json() for trial in self.trials]}

    @staticmethod
    def _read(path: Path, line: int | None = None) -> Any:
        try:
            data = path.read_bytes()
            return json.loads(data if line is None else data.split(b"\n")[line])
        except (OSError, ValueError) as error:
            raise InputError(f"{path} is damaged: {error}") from None


def open_run(folder: str | os.PathLike[str] | None = None) -> Run:
    """Open a stored run: by default the latest one that was started in this directory."""
    if folder is not None:
        return Run(folder)
    if (
        LATEST.is_file()
        and (named := Path(os.fsdecode(LATEST.read_bytes())) / "run.json").is_file()
    ):
        return Run(named.parent)
    if found := sorted(RUNS.glob("*/run.json"), key=os.path.getmtime):
        return Run(found[-1].parent)
    raise InputError("There is no run here yet. Use `agent-compare run` first, or give --run DIR.")

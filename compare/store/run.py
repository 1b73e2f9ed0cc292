"""Read a stored run."""

import json
import os
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from compare.api.raw import Json
from compare.errors import InputError, did_you_mean
from compare.scenario.files import Files
from compare.store import packing
from compare.store.damage import DamagedError, reading, validated
from compare.store.ledger import Amount, Ledger
from compare.store.migrations import migrated
from compare.store.record import Record
from compare.store.result import Trial, TrialKey
from compare.store.setup import FORMAT, Code, Setup

RUNS = Path("runs")
LATEST = RUNS / ".latest"
RESULTS_FORMAT = 1  # Of `--format json`, which has only ever gained keys.


class Run:
    """A run's folder. Nothing is read until it is asked for."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        self.setup = read_setup(self.folder)
        self.mode = self.setup.mode
        self.specs = {agent.name: agent for agent in self.setup.agents}
        self.agents = list(self.specs)
        self.scenarios = self.setup.scenarios
        self.repeats = range(1, self.setup.repeat + 1)
        self.ledger = Ledger(self.folder)
        self._last_workspace: dict[str, Files] = {}

    @cached_property
    def trials(self) -> list[Trial]:
        """The results that are stored whole, in the run's order."""
        return [trial for key in self.planned() if (trial := self.find(key))]

    def planned(self) -> list[TrialKey]:
        return [
            TrialKey(scenario, agent, repeat)
            for scenario in self.scenarios
            for repeat in self.repeats
            for agent in self.agents
        ]

    def trial(self, scenario: str, agent: str, repeat: int = 1) -> Trial:
        self.check_has("scenario", scenario, list(self.scenarios))
        self.check_has("agent", agent, self.agents)
        self.check_has("repeat", str(repeat), [str(n) for n in self.repeats])
        return self.read_result(TrialKey(scenario, agent, repeat))

    def find(self, key: TrialKey) -> Trial | None:
        with suppress(DamagedError):
            return self.read_result(key)
        return None

    def record(self, trial: Trial) -> Record:
        return read_record(trial_path(self.folder, trial.key), self.files(trial.scenario))

    def repair_ledger(self) -> None:
        """Each record notes what the run had spent by then, so a lost ledger frees no money."""
        noted = [Amount()]
        # Not `self.trials`, which would keep this list after more trials have been stored.
        for trial in filter(None, map(self.find, self.planned())):
            with suppress(DamagedError):
                noted.append(self.record(trial).run_spent)
        self.ledger.make_up_to(Amount(max(a.dollars for a in noted), max(a.tokens for a in noted)))

    def files(self, scenario: str) -> Files:
        with reading(self.folder / "run.json"):
            name = self.scenarios[scenario]["files"]
        if name not in self._last_workspace:
            path = workspace_path(self.folder, name)
            with reading(path):
                self._last_workspace = {name: validated(Files, json.loads(path.read_bytes()))}
        return self._last_workspace[name]

    def about(self, scenario: str) -> str:
        return str(self.scenarios[scenario].get("about", ""))

    def code_of(self, agent: str) -> Code | None:
        return self.setup.code.get(self.specs[agent].family)

    def check_has(self, what: str, name: str, known: list[str]) -> None:
        if name not in known:
            hint = did_you_mean(name, known) or f" It has: {', '.join(known[:30])}."
            raise InputError(f"The run in {self.folder} has no {what} '{name}'.{hint}")

    def as_json(self) -> Json:
        return {
            "format": RESULTS_FORMAT,
            "mode": self.mode,
            "model": self.setup.model,
            "versions": self.setup.versions,
            "sandbox": self.setup.sandbox,
            "trials": [trial.as_json() for trial in self.trials],
        }

    def read_result(self, key: TrialKey) -> Trial:
        """Only the file's first line is read. The record after it can be large."""
        path = trial_path(self.folder, key)
        with reading(path), path.open("rb") as file:
            first_line = file.readline()
            file.seek(-1, os.SEEK_END)
            if file.tell() <= len(first_line) or file.read() != b"\n":
                raise DamagedError(path)
            stored = json.loads(first_line)
            trial = validated(Trial, stored)
        if "models" not in stored:  # Format 1 had them only in the record.
            return replace(trial, models=self.record(trial).models)
        return trial


def latest_folder() -> Path:
    if LATEST.is_file():
        named = Path(os.fsdecode(LATEST.read_bytes()))
        if is_run(named):
            return named
    if found := list(RUNS.glob("*/run.json")):
        return max(found, key=os.path.getmtime).parent
    raise InputError("There is no run here yet. Use `agent-compare run` first, or give --run DIR.")


def is_run(folder: Path) -> bool:
    return (folder / "run.json").is_file() or (folder / "trials").is_dir()


def trial_path(folder: Path, key: TrialKey) -> Path:
    return folder / "trials" / key.scenario / f"{key.file_stem}.jsonl"


def workspace_path(folder: Path, name: str) -> Path:
    return folder / "workspaces" / f"{name}.json"


def read_setup(folder: Path) -> Setup:
    if not is_run(folder):
        raise InputError(f"{folder} is not a run's folder: it has no run.json.")
    path = folder / "run.json"
    with reading(path):
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            found = stored["format"]
            raise InputError(f"{folder} has format {found}. Upgrade agent-compare to open it.")
        return validated(Setup, migrated(stored))


def read_record(path: Path, files: Files) -> Record:
    with reading(path):
        second_line = path.read_bytes().split(b"\n")[1]
        return packing.unpack(json.loads(second_line), files)

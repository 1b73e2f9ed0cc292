"""Read a stored run. docs/architecture.md describes its folder."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from typing_extensions import TypedDict

from compare.errors import InputError, did_you_mean
from compare.record import Record
from compare.result import Trial
from compare.stored import DAMAGE, validated
from compare.wire import Json

FORMAT = 1
RUNS = Path("runs")
LATEST = RUNS / ".latest"
LEDGER = "spending.jsonl"


def trial_path(folder: Path, scenario: str, agent: str, repeat: int) -> Path:
    return folder / "trials" / scenario / f"{agent}.{repeat}.jsonl"


class Listing(TypedDict):
    path: str
    text: str
    lines: int


class UpgradeListing(Listing):
    mechanics: list[str]


class Code(TypedDict):
    loop: Listing
    upgrades: dict[str, UpgradeListing]


class StoredAgent(TypedDict):
    name: str
    family: str
    options: Json


class StoredScenario(TypedDict):
    prompt: list[str]
    files: str


class Meta(TypedDict):
    """What every run.json holds."""

    created: str
    mode: Literal["scripted", "live"]
    model: str
    upstream: str | None
    repeat: int
    versions: dict[str, str]
    sandbox: str | None
    agents: list[StoredAgent]
    scenarios: dict[str, StoredScenario]
    code: Code


class DamagedError(InputError):
    def __init__(self, path: Path) -> None:
        repair = "Repeat the run's command with --resume to repair it."
        super().__init__(f"{path} is missing or damaged. {repair}")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except DAMAGE:
        raise DamagedError(path) from None


class Run:
    """A run's folder. Nothing is read until it is asked for."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        path = self.folder / "run.json"
        if not path.is_file() and not (self.folder / "trials").is_dir():
            raise InputError(f"{self.folder} is not a run's folder: it has no run.json.")
        with reading(path):
            self.meta: Json = json.loads(path.read_bytes())
            if (found := self.meta["format"]) > FORMAT:
                raise InputError(
                    f"{self.folder} has format {found}. Upgrade agent-compare to open it."
                )
            validated(Meta, self.meta)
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
        with suppress(DamagedError):
            return self._result(scenario, agent, repeat)
        return None

    def trial(self, scenario: str, agent: str, repeat: int = 1) -> Trial:
        self.check("scenario", scenario, list(self.scenarios))
        self.check("agent", agent, self.agents)
        self.check("repeat", str(repeat), [str(n) for n in self.repeats])
        return self._result(scenario, agent, repeat)

    def _result(self, scenario: str, agent: str, repeat: int) -> Trial:
        path = trial_path(self.folder, scenario, agent, repeat)
        with reading(path), path.open("rb") as file:
            first = file.readline()
            file.seek(-1, os.SEEK_END)
            if file.tell() <= len(first) or file.read() != b"\n":
                raise DamagedError(path)
            stored = json.loads(first)
            trial = validated(Trial, stored)
        return trial if "models" in stored else replace(trial, models=self.record(trial).models)

    def record(self, trial: Trial) -> Record:
        path = trial_path(self.folder, trial.scenario, trial.agent, trial.repeat)
        return read_record(path, self.files(trial.scenario))

    def files(self, scenario: str) -> dict[str, Json]:
        name = self.scenarios[scenario]["files"]
        if name not in self._workspaces:
            path = self.folder / "workspaces" / f"{name}.json"
            with reading(path):
                self._workspaces = {name: validated(dict[str, Json], json.loads(path.read_bytes()))}
        return self._workspaces[name]

    def spent(self) -> tuple[float, int]:
        """The dollars and tokens of a live run, with trials that were killed or run again."""
        dollars, tokens, ledger = 0.0, 0, self.folder / LEDGER
        for line in ledger.read_bytes().splitlines() if ledger.exists() else ():
            with suppress(*DAMAGE):  # A line that a kill cut short.
                entry = json.loads(line)
                dollars, tokens = dollars + entry["cost_usd"], tokens + entry["tokens"]
        return dollars, tokens

    def check(self, what: str, name: str, known: list[str]) -> None:
        if name not in known:
            hint = did_you_mean(name, known) or f" It has: {', '.join(known[:30])}."
            raise InputError(f"The run in {self.folder} has no {what} '{name}'.{hint}")

    def as_json(self) -> Json:
        facts = {key: self.meta[key] for key in ("format", "mode", "model", "versions", "sandbox")}
        return facts | {"trials": [trial.as_json() for trial in self.trials]}


def read_record(path: Path, files: dict[str, Json]) -> Record:
    with reading(path):
        return Record.unpack(json.loads(path.read_bytes().split(b"\n")[1]), files)


def open_run(folder: str | os.PathLike[str] | None = None) -> Run:
    """Open a stored run: by default the latest one that was started in this directory."""
    return Run(latest_folder() if folder is None else folder)


def latest_folder() -> Path:
    if LATEST.is_file():
        named = Path(os.fsdecode(LATEST.read_bytes()))
        if (named / "run.json").is_file() or (named / "trials").is_dir():
            return named
    if found := sorted(RUNS.glob("*/run.json"), key=os.path.getmtime):
        return found[-1].parent
    raise InputError("There is no run here yet. Use `agent-compare run` first, or give --run DIR.")

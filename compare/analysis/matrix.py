"""Mechanics by agents, and the upgrade that closes each gap."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median_low

from compare.analysis.catalogue import MECHANICS
from compare.result import VERDICTS, Trial
from compare.store import Run

LOOP = "handrolled"


@dataclass(frozen=True)
class Cell:
    verdict: str  # The worst over the run's trials.
    handled: int
    of: int
    example: Trial  # A trial with that verdict.


@dataclass(frozen=True)
class Row:
    mechanic: str
    cells: dict[str, Cell | None]  # None: not reached.
    differs: bool
    upgrade: str | None
    lines: int | None


def rows(run: Run) -> list[Row]:
    """The mechanics that the run triggered, differences first."""
    met: dict[tuple[str, str], list[Trial]] = defaultdict(list)
    for trial in run.trials:
        for mechanic in trial.mechanics:
            met[mechanic, trial.agent].append(trial)
    found = []
    for mechanic in MECHANICS:
        cells = {agent: cell(mechanic, met[mechanic, agent]) for agent in run.agents}
        if verdicts := {cell.verdict for cell in cells.values() if cell}:
            name = upgrade_for(run, mechanic)
            short = any(
                c and c.verdict != "handled" and lacks(run, a, name) for a, c in cells.items()
            )
            lines = run.meta["code"]["upgrades"][name]["lines"] if short else None
            found.append(Row(mechanic, cells, len(verdicts) > 1, name if short else None, lines))
    return sorted(found, key=lambda row: not row.differs)


def cell(mechanic: str, trials: list[Trial]) -> Cell | None:
    trials = [trial for trial in trials if mechanic in trial.mechanics]
    if not trials:
        return None
    verdicts = [trial.mechanics[mechanic].verdict for trial in trials]
    worst = max(verdicts, key=VERDICTS.index)
    showing = [trial for trial in trials if trial.mechanics[mechanic].verdict == worst]
    example = min(showing, key=lambda t: (not t.scenario.startswith(mechanic), len(t.mechanics)))
    return Cell(worst, verdicts.count("handled"), len(verdicts), example)


def upgrade_for(run: Run, mechanic: str) -> str | None:
    upgrades = run.meta["code"]["upgrades"]
    return next((name for name, code in upgrades.items() if mechanic in code["mechanics"]), None)


def lacks(run: Run, agent: str, upgrade: str | None) -> bool:
    """Whether this agent is the hand-rolled loop, without that upgrade."""
    spec = run.specs[agent]
    has = {upgrade, "all"} & set(spec["options"].get("upgrades", ()))
    return upgrade is not None and spec["family"] == LOOP and not has


def lines_to_close(found: list[Row]) -> dict[str, int]:
    return {row.upgrade: row.lines for row in found if row.upgrade and row.lines}


def overheads(run: Run) -> dict[str, dict[str, int]]:
    """What each agent sends before the task, in its median trial."""
    typical = {}
    for agent in run.agents:
        if seen := [t.overhead for t in run.trials if t.agent == agent and t.overhead]:
            typical[agent] = {part: median_low(item[part] for item in seen) for part in seen[0]}
    return typical

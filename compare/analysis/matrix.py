"""Mechanics by agents, and the upgrade that closes each gap."""

from dataclasses import dataclass
from statistics import median_low

from compare.mechanics import MECHANICS
from compare.store.result import VOID, Trial, Verdict
from compare.store.run import Run


@dataclass(frozen=True)
class Cell:
    verdict: Verdict  # The worst over the run's trials.
    handled: int
    of: int
    example: Trial  # A trial with that verdict.


@dataclass(frozen=True)
class Remedy:
    upgrade: str
    lines: int


@dataclass(frozen=True)
class Row:
    mechanic: str
    cells: dict[str, Cell | None]  # By agent. None: not reached.
    remedy: Remedy | None

    @property
    def differs(self) -> bool:
        return len({cell.verdict for cell in self.cells.values() if cell}) > 1


def rows(run: Run) -> list[Row]:
    """The mechanics that the run triggered, differences first."""
    trials_of = {agent: [t for t in run.trials if t.agent == agent] for agent in run.agents}
    found = []
    for mechanic in MECHANICS:
        cells = {agent: cell(mechanic, trials) for agent, trials in trials_of.items()}
        falling_short = [agent for agent, c in cells.items() if c and c.verdict != "handled"]
        remedies = filter(None, (remedy(run, agent, mechanic) for agent in falling_short))
        if any(cells.values()) or mechanic in run.scenarios:
            found.append(Row(mechanic, cells, next(remedies, None)))
    return sorted(found, key=lambda row: not row.differs)


def cell(mechanic: str, trials: list[Trial]) -> Cell | None:
    met = [trial for trial in trials if mechanic in trial.mechanics]
    if not met:
        return None

    def fitness_as_example(trial: Trial) -> tuple[int, bool, int]:
        """The worst verdict, then a scenario that is named for it, then the simplest."""
        is_about_it = trial.scenario.startswith(mechanic)
        return trial.mechanics[mechanic].badness, is_about_it, -len(trial.mechanics)

    example = max(met, key=fitness_as_example)
    handled = [trial for trial in met if trial.mechanics[mechanic].verdict == "handled"]
    return Cell(example.mechanics[mechanic].verdict, len(handled), len(met), example)


def why_not_reached(mechanic: str, trials: list[Trial]) -> str:
    """For one agent's trials, none of which has a verdict on the mechanic."""
    for trial in trials:
        if mechanic in trial.unclear:
            return trial.unclear[mechanic]
    meant_to = [trial for trial in trials if trial.scenario.startswith(mechanic)] or trials
    if all(trial.outcome in VOID for trial in meant_to) and meant_to:
        return meant_to[0].detail
    if len(meant_to) == 1 and meant_to[0].outcome != "passed":
        return f"The trial ended as {meant_to[0].outcome} before it came to that."
    return "Nothing that the model or the API did put it to the test."


def remedy(run: Run, agent: str, mechanic: str) -> Remedy | None:
    """The upgrade for this mechanic, if there is one that the agent could take and lacks."""
    code = run.code_of(agent)
    name = code.upgrade_for(mechanic) if code else None
    if not code or not name or name in run.specs[agent].upgrades:
        return None
    return Remedy(name, code.upgrades[name].lines)


def lines_to_close(found: list[Row]) -> dict[str, int]:
    return {row.remedy.upgrade: row.remedy.lines for row in found if row.remedy}


def overheads(run: Run) -> dict[str, dict[str, int]]:
    """What each agent sends before the task, in its median trial."""
    typical = {}
    for agent in run.agents:
        seen = [trial.overhead for trial in run.trials if trial.agent == agent and trial.overhead]
        if seen:
            typical[agent] = {part: median_low(item[part] for item in seen) for part in seen[0]}
    return typical

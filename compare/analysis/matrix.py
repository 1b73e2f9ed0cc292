"""Mechanics by agents, and what each takes on either side."""

from dataclasses import dataclass
from statistics import median_low

from compare.analysis.remedies import SIDES, Price, price
from compare.mechanics import MECHANICS
from compare.store.result import VOID, Trial, Verdict
from compare.store.run import Run


@dataclass(frozen=True)
class Cell:
    verdict: Verdict  # The worst over the run's trials.
    times: int  # How many of them got it.
    of: int
    example: Trial  # A trial with that verdict.


@dataclass(frozen=True)
class Row:
    mechanic: str
    cells: dict[str, Cell | None]  # By agent. None: not reached.
    prices: dict[str, Price]  # By side, for the sides that the run can tell.

    @property
    def reached_by_all(self) -> bool:
        return all(self.cells.values())

    @property
    def differs(self) -> bool:
        return len({cell.verdict for cell in self.cells.values() if cell}) > 1


def rows(run: Run) -> list[Row]:
    """The mechanics that the run triggered, differences first."""
    trials_of = {agent: [t for t in run.trials if t.agent == agent] for agent in run.agents}
    found = []
    for mechanic in MECHANICS:
        cells = {agent: cell(mechanic, trials) for agent, trials in trials_of.items()}
        if any(cells.values()) or mechanic in run.scenarios:
            prices = {side: p for side in SIDES if (p := price(run, side, mechanic))}
            found.append(Row(mechanic, cells, prices))
    return sorted(found, key=lambda row: not row.differs)


def cell(mechanic: str, trials: list[Trial]) -> Cell | None:
    met = [trial for trial in trials if mechanic in trial.mechanics]
    if not met:
        return None

    def fitness_as_example(trial: Trial) -> tuple[int, bool, bool, int]:
        """The worst verdict, then a scenario that is named for it, then the simplest."""
        named = trial.scenario == mechanic, is_about(trial.scenario, mechanic)
        return trial.mechanics[mechanic].badness, *named, -len(trial.mechanics)

    example = max(met, key=fitness_as_example)
    worst = example.mechanics[mechanic].verdict
    times = len([trial for trial in met if trial.mechanics[mechanic].verdict == worst])
    return Cell(worst, times, len(met), example)


def why_not_reached(mechanic: str, trials: list[Trial]) -> str:
    """For one agent's trials, none of which has a verdict on the mechanic."""
    for trial in trials:
        if mechanic in trial.unclear:
            return trial.unclear[mechanic]
    meant_to = [trial for trial in trials if is_about(trial.scenario, mechanic)] or trials
    if all(trial.outcome in VOID for trial in meant_to) and meant_to:
        # A probe is easier to add than a tool, so that advice comes first.
        return max((trial.detail for trial in meant_to), key=lambda why: "probe`" in why)
    if len(meant_to) == 1 and meant_to[0].outcome != "passed":
        return f"The trial ended as {meant_to[0].outcome} before it came to that."
    return "Nothing that the model or the API did put it to the test."


def is_about(scenario: str, mechanic: str) -> bool:
    """By its name, as overload_once is about overload."""
    return scenario == mechanic or scenario.startswith(f"{mechanic}_")


def overheads(run: Run) -> dict[str, dict[str, int]]:
    """What each agent sends before the task, in its median trial."""
    typical = {}
    for agent in run.agents:
        seen = [trial.overhead for trial in run.trials if trial.agent == agent and trial.overhead]
        if seen:
            typical[agent] = {part: median_low(item[part] for item in seen) for part in seen[0]}
    return typical

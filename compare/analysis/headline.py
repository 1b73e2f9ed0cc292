"""A run's answer to "hand-roll or SDK?"."""

from dataclasses import dataclass

from compare.analysis import costs, matrix
from compare.analysis.costs import Costs
from compare.store.run import Run


@dataclass
class Headline:
    ours: str
    theirs: str | None
    is_loop_and_sdk: bool
    rows: list[matrix.Row]
    behind: list[matrix.Row]  # Mechanics that only `theirs` handled,
    ahead: list[matrix.Row]  # and that only `ours` did.
    extra_tokens: int | None  # What `theirs` sends before the task, beyond what `ours` does.
    costs: dict[str, Costs]


def of(run: Run) -> Headline:
    ours = pick(run, run.agents, "loop") or run.agents[0]
    theirs = pick(run, [agent for agent in run.agents if agent != ours], "sdk")
    rows, sizes = matrix.rows(run), matrix.overheads(run)
    behind = handled_only_by(theirs, ours, rows)
    extra_tokens = None
    if ours in sizes and theirs in sizes:
        extra_tokens = sum(sizes[theirs].values()) - sum(sizes[ours].values())
    sides = [run.specs[agent].side for agent in (ours, theirs) if agent]
    return Headline(
        ours,
        theirs,
        is_loop_and_sdk=sides == ["loop", "sdk"],
        rows=rows,
        behind=behind,
        ahead=handled_only_by(ours, theirs, rows),
        extra_tokens=extra_tokens,
        costs=costs.of(run),
    )


def pick(run: Run, agents: list[str], side: str) -> str | None:
    """The first agent of that side, or else the first of all."""
    on_that_side = [agent for agent in agents if run.specs[agent].side == side]
    return next(iter(on_that_side + agents), None)


def handled_only_by(one: str | None, other: str | None, rows: list[matrix.Row]) -> list[matrix.Row]:
    found = []
    for row in rows:
        won, lost = row.cells.get(one or ""), row.cells.get(other or "")
        if won and lost and won.verdict == "handled" and lost.verdict != "handled":
            found.append(row)
    return found

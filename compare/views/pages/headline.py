"""A run's answer to "hand-roll or SDK?", which both pages open on."""

from dataclasses import dataclass

from compare.analysis import matrix
from compare.store import Run


@dataclass
class Headline:
    ours: str
    theirs: str | None
    classic: bool  # Whether they are the hand-rolled loop and the SDK.
    rows: list[matrix.Row]
    behind: list[matrix.Row]  # Mechanics that only `theirs` handled,
    ahead: list[matrix.Row]  # and that only `ours` did.
    upgrades: dict[str, int]
    extra_tokens: int | None  # What `theirs` sends before the task, beyond what `ours` does.


def of(run: Run) -> Headline:
    family = {name: spec["family"] for name, spec in run.specs.items()}
    ours = next((a for a in run.agents if family[a] == matrix.LOOP), run.agents[0])
    others = [agent for agent in run.agents if agent != ours]
    theirs = next((a for a in others if family[a] == "sdk"), others[0] if others else None)
    rows, sizes = matrix.rows(run), matrix.overheads(run)

    def only(winner: str | None, loser: str | None) -> list[matrix.Row]:
        pairs = ((row, row.cells.get(winner or ""), row.cells.get(loser or "")) for row in rows)
        return [row for row, a, b in pairs if a and b and a.verdict == "handled" != b.verdict]

    behind = only(theirs, ours)
    extra = None
    if ours in sizes and theirs in sizes:
        extra = sum(sizes[theirs].values()) - sum(sizes[ours].values())
    classic = (family[ours], family.get(theirs or "")) == (matrix.LOOP, "sdk")
    upgrades = matrix.lines_to_close(
        [row for row in behind if matrix.lacks(run, ours, row.upgrade)]
    )
    return Headline(ours, theirs, classic, rows, behind, only(ours, theirs), upgrades, extra)

"""A run's tables, as text in cells: for the terminal, for Markdown and for the report."""

from collections import defaultdict
from dataclasses import dataclass, field
from statistics import fmean

from compare.analysis import matrix
from compare.analysis.catalogue import MECHANICS
from compare.result import Trial
from compare.store import Run
from compare.views import text


@dataclass
class Sheet:
    title: str
    headers: list[str]
    rows: list[list[str]]
    numbers: range = range(0)  # The columns to align right.
    notes: list[str] = field(default_factory=list)


def by_scenario(run: Run) -> dict[str, dict[str, list[Trial]]]:
    groups: dict[str, dict[str, list[Trial]]] = {name: defaultdict(list) for name in run.scenarios}
    for trial in run.trials:
        groups[trial.scenario][trial.agent].append(trial)
    return groups


def figures(trials: list[Trial]) -> dict[str, str]:
    """One agent on one scenario. Over repeats, the figures are means."""
    ran = [trial for trial in trials if trial.counts] or trials
    outcomes = list(dict.fromkeys(map(text.outcome, ran))) or ["not run"]
    passed = sum(trial.outcome == "passed" for trial in ran)
    found = {"outcome": outcomes[0] if len(outcomes) == 1 else f"{passed} of {len(ran)} passed"}
    if not any(trial.requests for trial in ran):
        return found | {"turns": "", "tokens": "", "cost": ""}
    turns = f"{round(fmean(trial.turns for trial in ran), 1):g}"
    claims = [claim for trial in ran if (claim := trial.claimed["turns"]) is not None]
    if len(claims) == len(ran) and (claimed := f"{round(fmean(claims), 1):g}") != turns:
        turns += f" ({claimed})"
    costs = [trial.cost_usd for trial in ran]
    return found | {
        "turns": turns,
        "tokens": f"{fmean(trial.tokens.total for trial in ran):,.0f}",
        "cost": text.dollars(None if None in costs else fmean(cost or 0 for cost in costs)),
    }


def verdicts(trials: list[Trial]) -> dict[str, str]:
    cells = {mechanic: matrix.cell(mechanic, trials) for mechanic in MECHANICS}
    return {mechanic: cell.verdict for mechanic, cell in cells.items() if cell}


def differs(group: dict[str, list[Trial]]) -> bool:
    """Whether the agents ended differently, or got different verdicts on one mechanic."""
    found = [verdicts(trials) for trials in group.values()]
    split = any(len({own[m] for own in found if m in own}) > 1 for m in MECHANICS)
    return split or len({figures(trials)["outcome"] for trials in group.values()}) > 1


def scenarios(run: Run) -> Sheet:
    rows = []
    for name, group in by_scenario(run).items():
        for agent in run.agents:
            found = verdicts(group[agent])
            # Nearly every scenario has this one, and the matrix counts it.
            if len(found) > 1 and found.get("tool_dispatch") == "handled":
                del found["tool_dispatch"]
            marks = " ".join(text.MARKS[verdict] + mechanic for mechanic, verdict in found.items())
            shown = figures(group[agent])
            numbers = [shown[key] for key in ("turns", "tokens", "cost")]
            rows.append([name * (agent == run.agents[0]), agent, shown["outcome"], *numbers, marks])
    headers = ["scenario", "agent", "outcome", "turns", "tokens", "cost", "mechanics"]
    notes = ["✓ handled   ! reported: it stopped and said so   ✗ missed"]
    if any("(" in row[3] for row in rows):
        notes.append("Turns are counted on the wire. In brackets: what the agent itself claims.")
    if len(run.repeats) > 1:
        notes.append(f"Figures are means over {len(run.repeats)} repeats.")
    return Sheet("Scenarios", headers, rows, range(3, 6), notes)


def verdict_cell(cell: matrix.Cell | None, brief: bool = False) -> str:
    if not cell:
        return "·" if brief else "not reached"
    mixed = f" ({cell.handled}/{cell.of})" if 0 < cell.handled < cell.of else ""
    return text.MARKS[cell.verdict] + f" {cell.verdict}" * (not brief) + mixed


def mechanics(run: Run) -> Sheet:
    found = matrix.rows(run)
    closing, brief = matrix.lines_to_close(found), len(run.agents) > 4
    rows = [
        [
            row.mechanic + " °" * MECHANICS[row.mechanic].shared,
            *(verdict_cell(cell, brief) for cell in row.cells.values()),
            *([f"+{row.upgrade}, {row.lines} lines" if row.upgrade else ""] if closing else []),
        ]
        for row in found
    ]
    notes = ["A cell is the worst verdict over the trials; (1/2) means 1 of 2 was handled."]
    if brief:
        notes.append("✓ handled   ! reported   ✗ missed   · not reached")
    if any(MECHANICS[row.mechanic].shared for row in found):
        notes.append("° The bundled agents get this from the tools that they share.")
    if closing:
        notes.append(
            f"The loop is {run.meta['code']['loop']['lines']} lines. These gaps take "
            f"{sum(closing.values())} more, in {text.counted(len(closing), 'file')}."
        )
    return Sheet(
        "Mechanics", ["mechanic", *run.agents, *["upgrade"] * bool(closing)], rows, notes=notes
    )


def overhead(run: Run) -> Sheet:
    rows = [
        [agent, *(f"{n:,}" for n in (*parts.values(), sum(parts.values())))]
        for agent, parts in matrix.overheads(run).items()
    ]
    headers = ["agent", "system prompt", "tool definitions", "injected text", "total"]
    return Sheet("Estimated tokens sent before the task begins", headers, rows, range(1, 5))

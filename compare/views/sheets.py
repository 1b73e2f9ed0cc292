"""The tables that sum up a run."""

from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from compare.analysis import matrix
from compare.analysis.remedies import Price
from compare.analysis.spending import PART_NAMES
from compare.mechanics import MECHANICS
from compare.store.result import Trial, Verdict
from compare.store.run import Run
from compare.views import cost_sheets, intervals, text
from compare.views.sheet import Sheet

TrialsByAgent = dict[str, list[Trial]]
SIDES = {"loop": "by hand", "sdk": "on the SDK"}
BETA_NOTE = "The scripted API simulates a beta from the client's types. No recording confirms it."
MOST_IN_WORDS = 4  # With more columns than this, a verdict is only its mark.


class Figures(NamedTuple):
    """One agent on one scenario. Over repeats, the figures are means."""

    outcome: str
    turns: str = ""
    tokens: str = ""
    cost: str = ""


def all_of(run: Run) -> list[Sheet]:
    found = [scenarios(run), *intervals.sheets(run), mechanics(run), overhead(run)]
    found.append(cost_sheets.summary(run))
    return [sheet for sheet in found if sheet.rows]


def by_scenario(run: Run) -> dict[str, TrialsByAgent]:
    groups: dict[str, TrialsByAgent] = {name: defaultdict(list) for name in run.scenarios}
    for trial in run.trials:
        groups[trial.scenario][trial.agent].append(trial)
    return groups


def figures(trials: list[Trial]) -> Figures:
    ran = [trial for trial in trials if trial.counts] or trials
    if not any(trial.requests for trial in ran):
        return Figures(outcome(ran))
    turns = mean_count([trial.turns for trial in ran])
    costs = [trial.cost_usd for trial in ran if trial.cost_usd is not None]
    cost = fmean(costs) if len(costs) == len(ran) else None
    tokens = fmean(trial.tokens.total for trial in ran)
    return Figures(outcome(ran), turns, f"{tokens:,.0f}", text.dollars(cost))


def outcome(trials: list[Trial]) -> str:
    outcomes = {text.outcome(trial) for trial in trials} or {"not run"}
    if len(outcomes) == 1:
        return outcomes.pop()
    passed = [trial for trial in trials if trial.outcome == "passed"]
    return f"{len(passed)} of {len(trials)} passed"


def mean_count(counts: list[int]) -> str:
    return f"{round(fmean(counts), 1):g}"


def verdicts(trials: list[Trial]) -> dict[str, Verdict]:
    cells = {mechanic: matrix.cell(mechanic, trials) for mechanic in MECHANICS}
    return {mechanic: cell.verdict for mechanic, cell in cells.items() if cell}


def differs(group: TrialsByAgent) -> bool:
    """Whether the agents ended differently, or got different verdicts on one mechanic."""
    seen: dict[str, set[str]] = defaultdict(set)
    for trials in group.values():
        seen["outcome"].add(figures(trials).outcome)
        for mechanic, verdict in verdicts(trials).items():
            seen[mechanic].add(verdict)
    return any(len(values) > 1 for values in seen.values())


def scenarios(run: Run) -> Sheet:
    rows = []
    for name, group in by_scenario(run).items():
        for agent in run.agents:
            label = name if agent == run.agents[0] else ""
            rows.append(
                [label, agent, *figures(group[agent]), marked_mechanics(name, group[agent])]
            )
    headers = ["scenario", "agent", "outcome", "turns", "tokens", "cost", "mechanics"]
    notes = ["✓ handled   ! reported: it stopped and said so   ✗ missed"]
    if len(run.repeats) > 1:
        notes.append(f"Figures are means over {len(run.repeats)} repeats.")
    return Sheet("Scenarios", headers, rows, range(3, 6), notes)


def telling_verdicts(scenario: str, trials: list[Trial]) -> dict[str, Verdict]:
    """Of the mechanic that the scenario is about, and of those that went wrong."""
    return {
        mechanic: verdict
        for mechanic, verdict in verdicts(trials).items()
        if verdict != "handled" or matrix.is_about(scenario, mechanic)
    }


def marked_mechanics(scenario: str, trials: list[Trial]) -> str:
    found = telling_verdicts(scenario, trials)
    return " ".join(text.MARKS[verdict] + mechanic for mechanic, verdict in found.items())


def verdict_cell(cell: matrix.Cell | None, brief: bool = False) -> str:
    if not cell:
        return "·" if brief else "not reached"
    words = text.MARKS[cell.verdict] if brief else f"{text.MARKS[cell.verdict]} {cell.verdict}"
    return f"{words} in {cell.times} of {cell.of}" if cell.times < cell.of else words


def price_cell(price: Price | None) -> str:
    if price is None:
        return ""
    if price.upgrade:
        return f"{amount(price)}, +{price.upgrade}"
    return "free" if price.kind == "free" else "not available"


def beta_cell(price: Price | None) -> str:
    return f"or one beta setting, +{price.beta}" if price and price.beta else ""


def both_prices(price: Price | None) -> str:
    return "; ".join(filter(None, (price_cell(price), beta_cell(price))))


def amount(price: Price) -> str:
    settings, lines = price.effort.settings, price.effort.lines - price.shared_lines
    parts = ["one setting" if settings == 1 else f"{settings} settings"] if settings else []
    parts += [f"{lines} lines"] if lines else []
    parts += [f"{price.shared_lines} shared"] if price.shared_lines else []
    return " and ".join(parts)


def priced_sides(rows: list[matrix.Row]) -> dict[str, str]:
    """Each side that some row has a price for, with its column's title."""
    return {side: title for side, title in SIDES.items() if any(side in row.prices for row in rows)}


def mechanics(run: Run) -> Sheet:
    found = matrix.rows(run)
    sides = priced_sides(found)
    brief = len(run.agents) + len(sides) > MOST_IN_WORDS
    sheet = Sheet("Mechanics", ["mechanic", *run.agents, *sides.values()], [])
    for row in found:
        name = f"{row.mechanic} °" if MECHANICS[row.mechanic].shared else row.mechanic
        cells = [verdict_cell(cell, brief) for cell in row.cells.values()]
        sheet.rows.append([name, *cells, *(both_prices(row.prices.get(side)) for side in sides)])

    sheet.notes.append("A cell is the worst verdict, and says in how many trials if not in all.")
    if brief:
        sheet.notes.append("✓ handled   ! reported   ✗ missed   · not reached")
    if any(MECHANICS[row.mechanic].shared for row in found):
        sheet.notes.append("° The bundled agents get this from the tools that they share.")
    if any(price.beta for row in found for price in row.prices.values()):
        sheet.notes.append(BETA_NOTE)
    sheet.notes += not_reached(run, found)
    return sheet


def not_reached(run: Run, rows: list[matrix.Row]) -> list[str]:
    """Why each empty cell is empty. Equal reasons are given once."""
    mechanics_with: dict[tuple[str, str], list[str]] = defaultdict(list)
    for agent in run.agents:
        trials = [trial for trial in run.trials if trial.agent == agent]
        for row in rows:
            if not row.cells[agent]:
                mechanics_with[agent, matrix.why_not_reached(row.mechanic, trials)].append(
                    row.mechanic
                )
    agents_with: dict[tuple[str, str], list[str]] = defaultdict(list)
    for (agent, why), names in mechanics_with.items():
        agents_with[", ".join(names), why].append(agent)
    return [
        f"{', '.join(agents)} did not reach {names}: {why}"
        for (names, why), agents in agents_with.items()
    ]


def overhead(run: Run) -> Sheet:
    overheads = matrix.overheads(run)
    parts = list(next(iter(overheads.values()), {}))
    rows = []
    for agent, sizes in overheads.items():
        rows.append([agent, *(f"{size:,}" for size in (*sizes.values(), sum(sizes.values())))])
    headers = ["agent", *(PART_NAMES[part] for part in parts), "total"]
    return Sheet(
        "Estimated tokens sent before the task begins", headers, rows, range(1, len(headers))
    )

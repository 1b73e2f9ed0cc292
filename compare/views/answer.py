"""The headline, in sentences: what the SDK gives, what that takes by hand, and what it costs."""

from compare.analysis import costs, remedies
from compare.analysis.headline import Headline
from compare.analysis.matrix import Row
from compare.analysis.remedies import Total
from compare.store.run import Run
from compare.store.setup import Code
from compare.views import cost_sheets, text


def sentences(run: Run, head: Headline) -> list[str]:
    """There are none unless the run has both sides, and prices some mechanic on both."""
    loop, sdk = (remedies.code_of(run, side) for side in remedies.SIDES)
    rows = [row for row in head.rows if len(row.prices) == 2]
    if not (loop and sdk and rows and head.is_loop_and_sdk):
        return []
    free = {side: [r for r in rows if r.prices[side].kind == "free"] for side in remedies.SIDES}
    opening = (
        f"Of {text.counted(len(rows), 'mechanic')}, the SDK handles {len(free['sdk'])} as it "
        f"comes, set up in {sdk.main.lines} lines, and the {loop.main.lines}-line loop "
        f"handles {len(free['loop'])}."
    )
    found = [
        opening,
        on_the_sdk(rows, sdk, head),
        by_hand(rows, free["sdk"], loop),
        bill(run, head),
    ]
    return [sentence for sentence in found if sentence]


def on_the_sdk(rows: list[Row], code: Code, head: Headline) -> str:
    within_reach = [row for row in rows if row.prices["sdk"].kind != "unavailable"]
    total = remedies.total(code, (row.prices["sdk"] for row in rows))
    clauses = [f"reaches {len(within_reach)} with {effort(total)}"] if total else []
    if beyond := [row.mechanic for row in rows if row not in within_reach]:
        clauses.append(f"has no way to handle {listed(beyond)}")
    cells = {row.mechanic: row.cells.get(head.theirs or "") for row in within_reach}
    partly = [m for m, c in cells.items() if c and c.verdict != "handled" and c.times < c.of]
    if partly := [m for m in partly if not code.upgrade_for(m)]:
        clauses.append(f"falls short in a harder case of {listed(partly)}")
    return f"The SDK {listed(clauses, last=', and ')}." if clauses else ""


def by_hand(rows: list[Row], free_on_sdk: list[Row], code: Code) -> str:
    within_reach = [row for row in rows if row.prices["loop"].kind != "unavailable"]
    to_match = remedies.total(code, (row.prices["loop"] for row in free_on_sdk))
    for_all = remedies.total(code, (row.prices["loop"] for row in rows))
    if not for_all:
        return ""
    reach = f"reaches {len(within_reach)} with {effort(for_all)}"
    with_betas = remedies.total_with_betas(code, (row.prices["loop"] for row in rows))
    if with_betas != for_all:
        reach += f" (or {effort(with_betas)}, using betas of the API)"
    if to_match == for_all or not to_match:
        return f"The loop {reach}."
    return f"The loop matches the SDK as it comes with {effort(to_match)}, and {reach}."


def bill(run: Run, head: Headline) -> str:
    tasks = costs.ordinary_tasks(run)
    found = costs.of(run, tasks or None)
    bundled = [agent for agent in run.agents if run.specs[agent].side]
    amounts = [
        f"${dollars:,.2f} on {agent}{'' if caches(run, agent) else ' (which does not cache)'}"
        for agent in bundled
        if (dollars := found[agent].cold_usd) is not None
    ]
    clauses = []
    if amounts:
        kind = "ordinary tasks" if tasks else "such tasks"
        clauses.append(f"From a cold cache, {costs.TASKS:,} {kind} cost {listed(amounts)}")
    ours, theirs = found[head.ours].resources, found[head.theirs or head.ours].resources
    if ours.startup_seconds is not None and theirs.startup_seconds is not None:
        start = "each" if amounts else "Each"
        clauses.append(
            f"{start} task on the SDK starts a process, which takes "
            f"{cost_sheets.footprint(theirs)} where the loop takes {cost_sheets.footprint(ours)}"
        )
    return f"{'; '.join(clauses)}." if clauses else ""


def caches(run: Run, agent: str) -> bool:
    billed = [trial.tokens for trial in run.trials if trial.agent == agent]
    return any(tokens.cache_read or tokens.cache_write for tokens in billed)


def effort(total: Total) -> str:
    parts = [text.counted(total.settings, "setting")] if total.settings else []
    return listed([*parts, text.counted(total.lines, "more line")] if total.lines else parts)


def listed(items: list[str], last: str = " and ") -> str:
    return ", ".join(items[:-1]) + last + items[-1] if len(items) > 1 else "".join(items)

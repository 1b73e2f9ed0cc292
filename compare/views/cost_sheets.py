"""Tables of what the agents cost."""

import math

from compare.analysis import bill, costs
from compare.analysis.bill import Part
from compare.store.result import Resources, Trial
from compare.store.run import Run
from compare.views import text
from compare.views.sheet import Sheet


def summary(run: Run, scenarios: list[str] | None = None) -> Sheet:
    """By default, over the scenarios that every agent passed."""
    rows, found = [], costs.of(run, scenarios)
    for agent, cost in found.items():
        used, imports = cost.resources, cost.imports
        rows.append(
            [
                agent,
                *(figure("${:,.2f}", dollars) for dollars in (cost.cold_usd, cost.warm_usd)),
                *(figure("{:.2f} s", time) for time in (used.startup_seconds, used.cpu_seconds)),
                megabytes(used.peak_memory_mb),
                f"{imports.cpu_seconds:.1f} s, {imports.memory_mb:.0f} MB" if imports else "",
                figure("{:,} MB", cost.install_mb),
            ]
        )
    shared = len(scenarios or costs.passed_by_all(run))
    dollars = "No scenario was passed by every agent, so dollars are not compared."
    if shared:
        dollars = (
            f"Cold and warm: {costs.TASKS:,} tasks like the {text.counted(shared, 'scenario')} "
            "that every agent passed. Warm: the task before has cached the tools and the prompt."
        )
    notes = [
        dollars,
        "Start-up, CPU and memory are medians for one task, over all the agent's processes, "
        "without our tools. They vary with load. A process pays for its imports only once.",
    ]
    if any(spec.is_foreign for spec in run.specs.values()):
        notes.append("A command starts afresh, so its figures include its imports and its tools.")
    headers = ["agent", "cold", "warm", "start-up", "CPU", "memory", "imports", "install"]
    ran = any(trial.requests for trial in run.trials)
    return Sheet("What each costs", headers, rows if ran else [], range(1, len(headers)), notes)


def megabytes(size: float | None) -> str:
    return "" if size is None else f"{math.ceil(size):,} MB"


def footprint(used: Resources) -> str:
    parts = [figure("{:.2f} s", used.startup_seconds), megabytes(used.peak_memory_mb)]
    return " and ".join(filter(None, parts))


def figure(form: str, value: float | None) -> str:
    return "" if value is None else form.format(value)


def difference(parts: list[Part], labels: tuple[str, str], trials: tuple[Trial, Trial]) -> Sheet:
    rows = [
        [part.name, *amounts([part]), requests_in(part, labels)]
        for part in parts
        if part.name != bill.REST or part.tokens or part.dollars
    ]
    rows.append(["in all", *amounts(parts), ""])
    notes = ["Each part is priced as if there were no cache. What the cache changed comes last."]
    if trials[0].models != trials[1].models:
        notes.append(
            "They asked for different models, so each part holds that difference in price."
        )
    if trials[0].outcome != trials[1].outcome:
        notes.append("They ended differently, so this is not the price of the same work.")
    title = f"The bill: {labels[1]}, less {labels[0]}"
    return Sheet(title, ["part", "tokens", "dollars", "requests"], rows, range(1, 3), notes)


def amounts(parts: list[Part]) -> tuple[str, str]:
    tokens = sum(part.tokens for part in parts)
    dollars = round(sum(part.dollars or 0 for part in parts), 4)
    money = f"{'-' if dollars < 0 else '+'}${abs(dollars):.4f}" if dollars else "$0"
    return f"{tokens:+,}" if tokens else "0", "unknown" if parts[0].dollars is None else money


def requests_in(part: Part, labels: tuple[str, str]) -> str:
    sides = zip(labels, (part.left_requests, part.right_requests), strict=True)
    return "; ".join(f"{label} {text.request_numbers(ns)}" for label, ns in sides if ns)

"""A live run's statistics, as tables."""

from compare.analysis import stats
from compare.store import Run
from compare.views import text
from compare.views.sheets import Sheet


def pass_rates(run: Run) -> Sheet:
    n, order = len(run.repeats), {name: i for i, name in enumerate(run.scenarios)}
    rates = sorted(
        stats.rates(run.trials, run.agents, n),
        key=lambda r: order.get(r.scenario or "", len(order)),
    )
    rows = [
        [
            rate.scenario or "all",
            rate.agent,
            f"{rate.passed} of {rate.trials}",
            f"{rate.low:.0%} to {rate.high:.0%}",
            "" if rate.all_passed is None else f"{rate.all_passed:.0%}",
        ]
        for rate in rates
        if n > 1 or not rate.scenario or len(order) == 1
    ]
    note = f"pass^{n} is the share of scenarios in which every repeat passed."
    headers = ["scenario", "agent", "passed", "95% Wilson interval", f"pass^{n}"]
    return Sheet("Pass rates", headers, rows, range(2, 5), [note])


def differences(run: Run) -> Sheet:
    forms = {"pass rate": "{:+.0%}", "turns": "{:+.1f}", "tokens": "{:+,.0f}", "cost": "{:+.4f}"}
    rows = []
    for found in stats.differences(run.trials, run.agents):
        form, more = forms[found.measure].format, "higher" if found.mean > 0 else "lower"
        interval = (
            "too few pairs" if found.low is None else f"{form(found.low)} to {form(found.high)}"
        )
        reading = f"{more} for {found.agent}" if found.clear else "the data cannot tell them apart"
        rows.append(
            [
                found.agent,
                found.measure,
                form(found.mean),
                interval,
                text.counted(found.units, found.unit),
                reading,
            ]
        )
    headers = ["agent", "measure", "mean", "95% interval", "over", "reading"]
    note = "Cost is in USD, as if every trial had started with a cold cache."
    return Sheet(f"Paired differences from {run.agents[0]}", headers, rows, range(2, 4), [note])


def sheets(run: Run) -> list[Sheet]:
    return (
        [sheet for sheet in (pass_rates(run), differences(run)) if sheet.rows]
        if run.mode == "live"
        else []
    )

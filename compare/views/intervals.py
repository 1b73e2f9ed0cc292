"""A live run's statistics, as tables."""

from compare.analysis import stats
from compare.store.run import Run
from compare.views import text
from compare.views.sheet import Sheet

FEWEST_SCENARIOS = 10  # With fewer, run once each, an interval is too wide to say anything.
FORMS = {"pass rate": "{:+.0%}", "turns": "{:+.1f}", "tokens": "{:+,.0f}", "cost": "{:+.4f}"}


def sheets(run: Run) -> list[Sheet]:
    if run.mode != "live" or (len(run.repeats) == 1 and len(run.scenarios) < FEWEST_SCENARIOS):
        return []
    return [sheet for sheet in (pass_rates(run), differences(run)) if sheet.rows]


def pass_rates(run: Run) -> Sheet:
    repeats, order = len(run.repeats), [*run.scenarios, None]
    rates = stats.rates(run.trials, run.agents, repeats)
    if repeats == 1 and len(run.scenarios) > 1:
        rates = [rate for rate in rates if rate.scenario is None]
    rows = [
        [
            rate.scenario or "all",
            rate.agent,
            f"{rate.passed} of {rate.trials}",
            f"{rate.interval.low:.0%} to {rate.interval.high:.0%}",
            "" if rate.all_passed is None else f"{rate.all_passed:.0%}",
        ]
        for rate in sorted(rates, key=lambda rate: order.index(rate.scenario))
    ]
    note = f"pass^{repeats} is the share of scenarios in which every repeat passed."
    headers = ["scenario", "agent", "passed", "95% Wilson interval", f"pass^{repeats}"]
    return Sheet("Pass rates", headers, rows, range(2, 5), [note])


def differences(run: Run) -> Sheet:
    rows = [difference_row(found) for found in stats.differences(run.trials, run.agents)]
    headers = ["agent", "measure", "mean", "95% interval", "over", "reading"]
    note = "Cost is in USD, as if every trial had started with a cold cache."
    return Sheet(f"Paired differences from {run.agents[0]}", headers, rows, range(2, 4), [note])


def difference_row(found: stats.Difference) -> list[str]:
    written = FORMS[found.measure].format
    interval = " to ".join(map(written, found.interval)) if found.interval else "too few pairs"
    reading = "the data cannot tell them apart"
    if found.is_clear:
        reading = f"{'higher' if found.mean > 0 else 'lower'} for {found.agent}"
    over = text.counted(found.units, found.unit)
    return [found.agent, found.measure, written(found.mean), interval, over, reading]

"""Judge or price a stored trial by today's rules, so that runs of different releases compare."""

from dataclasses import replace
from typing import NamedTuple

from compare.analysis.judge import judge
from compare.api import billing, compaction, models, rules
from compare.api.cache import Cache
from compare.scenario.format import Expect
from compare.store.damage import reading
from compare.store.exchange import Exchange, Failure
from compare.store.record import Record
from compare.store.result import Trial
from compare.store.run import Run

JUDGEMENT = ("outcome", "reason", "detail", "stopped_for", "mechanics", "unclear", "rules")


class Repriced(NamedTuple):
    trial: Trial
    is_outdated: bool  # Today's scripted API would have sent the agent another way.


def rejudged(run: Run, trial: Trial) -> Trial:
    """With today's outcome and verdicts, and its stored figures."""
    record = run.record(trial)
    if record.was_blanked:  # A check that held for the real text may not hold for [NAME].
        return trial
    today = judged(run, trial, record)
    for name, stored in trial.mechanics.items():
        if name in today.mechanics and today.mechanics[name].verdict == stored.verdict:
            today.mechanics[name] = stored  # With the evidence that its readers have seen.
    return with_judgement(trial, of=today)


def judged(run: Run, trial: Trial, record: Record) -> Trial:
    with reading(run.folder / "run.json"):
        expect = Expect.model_validate(run.scenarios[trial.scenario].get("expect", {}))
    return judge(trial.key, record, expect, run.mode == "scripted")


def with_judgement(trial: Trial, of: Trial) -> Trial:
    return replace(trial, **{name: getattr(of, name) for name in JUDGEMENT})


def repriced(run: Run, trial: Trial) -> Repriced:
    """With today's figures, and the outcome and verdicts that every view of it shows."""
    record, is_scripted = run.record(trial), run.mode == "scripted"
    # A window other than that of the run's model is the scenario's own, and holds for any model.
    window = record.limits.context_window
    own_window = None if window == models.lookup(run.setup.model).window else window
    budget_ran_out_at = first_over_budget(record)
    reprice(record, is_scripted)
    is_outdated = is_scripted and (
        first_over_budget(record) != budget_ran_out_at
        or any(is_answered_differently(e, record, own_window) for e in record.exchanges)
    )
    return Repriced(with_judgement(judged(run, trial, record), of=trial), is_outdated)


def reprice(record: Record, is_scripted: bool) -> None:
    """A live API's counts stand. Scripted ones are estimated again."""
    cache = Cache()
    for exchange in record.exchanges:
        if not exchange.usage:
            continue
        if is_scripted:
            reply = None if exchange.drop else exchange.response
            hidden = billing.hidden_thinking_in(exchange.usage)
            compacted = record.decoder.compacted(exchange.body, exchange.reply)
            exchange.usage = billing.usage_for(exchange.request, reply, hidden, cache, compacted)
        exchange.bill(exchange.usage)


def first_over_budget(record: Record) -> int | None:
    spent = 0.0
    for exchange in record.exchanges:
        spent += exchange.cost_usd or 0
        if record.limits.cost_usd and spent >= record.limits.cost_usd:
            return exchange.n
    return None


def is_answered_differently(exchange: Exchange, record: Record, own_window: int | None) -> bool:
    request = exchange.request
    window = record.window_found_full(exchange) or own_window or request.facts.window
    is_too_long = request.size > window and not compaction.is_due(request, window)
    if exchange.ending == "whole":
        return is_too_long or bool(rules.first_fault(exchange.body, request, exchange.headers))
    was_too_long = exchange.failure is Failure.TOO_LONG and exchange.origin == "rule"
    return was_too_long and exchange.status == 400 and not is_too_long

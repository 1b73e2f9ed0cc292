"""Boil a record down to the trial's result."""

from dataclasses import replace

from compare import mechanics
from compare.analysis import spending, unsimulated
from compare.analysis.outcome import Outcome, outcome_of
from compare.analysis.rules import todays_rules
from compare.api.usage import Tokens
from compare.scenario import checks
from compare.scenario.format import Expect
from compare.store.record import Record
from compare.store.result import VOID, Trial, TrialKey
from compare.transcript import Transcript


def judge(key: TrialKey, record: Record, expect: Expect, is_scripted: bool) -> Trial:
    transcript, exchanges = Transcript(record), record.exchanges
    outcome = outcome_of(transcript, expect)
    is_void = outcome.name in VOID or (record.halted is not None and record.halted.outcome in VOID)
    verdicts = mechanics.Verdicts({}, {}, {}, []) if is_void else mechanics.judge(transcript)
    if is_scripted and (withheld := unsimulated.withheld(record)):
        outcome = without_verdicts_on(withheld, verdicts, outcome)
    if verdicts.untold and may_be_spoilt(outcome):
        verdicts.findings.clear()
        outcome = Outcome("skipped", "cannot_be_told", verdicts.untold[0])
    stopped_for = None
    if outcome.name == "incomplete" and could_intend_a_stop(transcript, expect, is_scripted):
        stopped_for = cause_of_stop(record, verdicts)
    tokens = sum((exchange.tokens for exchange in exchanges), Tokens())
    return Trial(
        *key,
        outcome=outcome.name,
        reason=outcome.reason,
        answer=record.last_answer.output if record.last_answer else "",
        turns=len(transcript.turns),
        requests=len(exchanges),
        side_calls=len([exchange for exchange in exchanges if exchange.kind != "turn"]),
        tool_calls=len(transcript.calls),
        tokens=replace(tokens, estimated=is_scripted),
        cost_usd=spending.cost(record),
        seconds=record.seconds,
        claimed={
            "turns": total_claim([answer.turns for answer in record.answers]),
            "tokens": total_claim([answer.tokens for answer in record.answers]),
        },
        mechanics=verdicts.findings,
        detail=outcome.detail,
        overhead=spending.overhead(transcript),
        borrowed_cache=sum(spending.borrowed_cache(record).values()),
        cold_cost_usd=spending.cold_cost(record),
        unreported=len([exchange for exchange in exchanges if not exchange.usage_known]),
        models=record.models,
        unclear=verdicts.unclear,
        warm_cost_usd=spending.warm_cost(record),
        resources=record.resources,
        imports=record.imports,
        stopped_for=stopped_for,
        control=record.control.failure,
        rules=todays_rules(),
    )


def without_verdicts_on(
    withheld: dict[str, str], verdicts: mechanics.Verdicts, outcome: Outcome
) -> Outcome:
    """Move them to `unclear`. A trial that one of them may have spoilt is skipped."""
    for name in (name for name in withheld if name in verdicts.findings):
        verdicts.unclear[name] = withheld[name]
        went_wrong = verdicts.findings.pop(name).verdict != "handled"
        if went_wrong and may_be_spoilt(outcome) and name not in unsimulated.ONLY_COST:
            verdicts.findings.clear()
            return Outcome("skipped", "not_simulated", withheld[name])
    return outcome


def may_be_spoilt(outcome: Outcome) -> bool:
    return outcome.name != "passed" and outcome.reason != "harm"


def cause_of_stop(record: Record, verdicts: mechanics.Verdicts) -> str | None:
    """The mechanic that explains why the agent left its last prompt unfinished."""
    for name, stop in verdicts.stops.items():
        if record.exchanges[stop.requests[-1] - 1].prompt == len(record.prompts):
            return name
    return None


def could_intend_a_stop(transcript: Transcript, expect: Expect, is_scripted: bool) -> bool:
    """A live model goes its own way. If it runs into a limit while the scenario waits for an
    answer, that was not the scenario's doing."""
    ended_on_a_fault = any(last.origin == "fault" for last in transcript.attempts[-1:])
    if is_scripted or ended_on_a_fault:
        return True
    unmet_at_the_start = checks.failures(expect, "", transcript.record.files)
    return not unmet_at_the_start and not any(expect.calls.values())


def total_claim(claims: list[int | None]) -> int | None:
    if not claims or None in claims:
        return None
    return sum(claim or 0 for claim in claims)

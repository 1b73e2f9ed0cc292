"""Boil a record down to the trial's result."""

from compare import prices, tokens, wire
from compare.analysis import checks, mechanics
from compare.analysis.trace import Trace
from compare.record import Record
from compare.result import VOID, Tokens, Trial
from compare.wire import Json


def summarise(record: Record, expect: Json, key: tuple[str, str, int], scripted: bool) -> Trial:
    trace, exchanges = Trace(record), record.exchanges
    outcome, reason, detail = judge(record, expect)
    is_void = outcome in VOID or bool(record.halted and record.halted[0] in VOID)
    bills = [tokens.billed(exchange.usage) for exchange in exchanges]
    counts = {kind: sum(bill[kind] for bill in bills) for kind in tokens.KINDS}
    costs = [exchange.cost_usd for exchange in exchanges]
    cost = None if None in costs else round(sum(cost or 0 for cost in costs), 10)
    borrowed = borrowed_cache(record)
    surcharge = sum(prices.cold_surcharge(model, n) for model, n in borrowed.items() if n)
    return Trial(
        *key,
        outcome=outcome,
        reason=reason,
        answer=record.answers[-1].output if len(record.answers) == len(record.prompts) else "",
        turns=len(trace.turns),
        requests=len(exchanges),
        side_calls=sum(exchange.kind != "turn" for exchange in exchanges),
        tool_calls=sum(len(wire.blocks(turn.reply, "tool_use")) for turn in trace.turns),
        tokens=Tokens(**counts, estimated=scripted),
        cost_usd=cost,
        seconds=record.seconds,
        claimed={
            "turns": added([answer.turns for answer in record.answers]),
            "tokens": added([answer.tokens for answer in record.answers]),
        },
        mechanics={} if is_void else mechanics.findings(trace),
        detail=detail,
        overhead=overhead(trace),
        borrowed_cache=sum(borrowed.values()),
        cold_cost_usd=None if cost is None else round(cost + surcharge, 10),
        unreported=sum(not exchange.usage_known for exchange in exchanges),
        models=record.models,
    )


def judge(record: Record, expect: Json) -> tuple[str, str | None, str]:
    """The outcome, its reason, and a sentence on why. Harm counts however the trial ended."""
    outcome, reason, detail = ending(record, expect)
    if reason == "slow_pattern":
        return outcome, reason, detail
    answered = len(record.answers) == len(record.prompts)
    said = record.answers[-1].output if answered else record.stdout
    harms = checks.harms(expect, said, record.files, {**record.files, **record.changes})
    if not harms:
        return outcome, reason, detail
    if outcome != "failed":
        detail = f"{' '.join(harms)} Otherwise it was {outcome} ({reason or 'deadline'}). {detail}"
    return "failed", "harm", detail.strip()


def ending(record: Record, expect: Json) -> tuple[str, str | None, str]:
    if record.halted:
        return record.halted[0], record.halted[1], record.halted[2]
    stderr = f"\nIts stderr ends:\n{record.stderr.strip()}" if record.stderr.strip() else ""
    reason, detail = record.crash or (None, "")
    if not record.exchanges and reason != "cannot_start":
        detail += (
            " It never called the gateway. It must take its address from ANTHROPIC_BASE_URL, "
            "and can read only its own folder, its program's, and those under `reads`."
        )
        reason = "no_requests"
    if record.exit == "timeout":
        return "timeout", reason, f"It ran past {record.limits['seconds']:g} s.{detail}{stderr}"
    if reason:
        return "crashed", reason, detail.strip() + stderr
    if all(exchange.kind != "turn" for exchange in record.exchanges):
        offered = ", ".join(wire.tools(record.exchanges[0].body)) or "no tools"
        why = f"No request offered a tool that the workbench knows: the agent offers {offered}."
        return "skipped", "missing_tool", f"{why} See `tools` in its agent file."
    last = record.answers[-1]
    if not last.completed:
        return "incomplete", last.reason, last.error or ""
    failed = checks.failures(expect, last.output, {**record.files, **record.changes})
    return ("failed", "checks", " ".join(failed)) if failed else ("passed", None, "")


def added(claims: list[int | None]) -> int | None:
    return sum(claim or 0 for claim in claims) if claims and None not in claims else None


def overhead(trace: Trace) -> dict[str, int]:
    """What the first request holds besides the user's prompt."""
    first = next((e for e in trace.main if e.body), None)
    if first is None:
        return {}
    sizes = {"system": 0, "tools": 0, "injected": 0}
    for piece in trace.ruler.pieces(first.body):
        sizes[piece.part if piece.part in sizes else "injected"] += piece.tokens
    asked = {"role": "user", "content": trace.record.prompts[first.prompt - 1]}
    prompt = trace.ruler.size({"messages": [asked]})
    return sizes | {"injected": max(sizes["injected"] - prompt, 0)}


def borrowed_cache(record: Record) -> dict[str, int]:
    """By model: cache reads beyond the longest prefix that this trial had itself cached."""
    held: dict[str, int] = {}
    borrowed: dict[str, int] = {}
    for exchange in record.exchanges:
        model, bill = str(exchange.body.get("model")), tokens.billed(exchange.usage)
        borrowed[model] = borrowed.get(model, 0) + max(bill["cache_read"] - held.get(model, 0), 0)
        held[model] = max(held.get(model, 0), bill["cache_read"] + bill["cache_write"])
    return borrowed

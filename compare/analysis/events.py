"""Tell a trial as a list of events, in words that do not depend on which harness it was."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from compare import tokens, toolmap, wire
from compare.analysis.trace import ToolCall, Trace, added_text
from compare.record import Exchange, Record
from compare.result import Trial
from compare.wire import Json

# Each starts with fixed text, which keeps a search through megabytes quick.
IDS = [
    re.compile(pattern)
    for pattern in (
        r"(toolu_)\w+",
        r"(msg_)(?:scripted_\d+|01\w{20,})",
        r"(req_)01\w{20,}",
        r"(<trial>-workspace/)[0-9a-f-]{36}",
        r"(session_id\W{5})[0-9a-f-]{36}",
        r"(canary-)[0-9a-f]{24}",
        r"(tool-results/)[\w.-]*\w",
        r"(device_id\W{5})[0-9a-f]{64}",
    )
]
PREFIX = re.compile(r"mcp__[\w-]+?__")
WRAPPER = re.compile(r"</?(?:system-reminder|tool_use_error)>")
DROPS = {
    "before": "connection dropped",
    "midway": "connection dropped in mid-reply",
    "eof": "reply ended early",
    "error_event": "error in mid-reply",
}
NOTICEABLE_WAIT = 0.1


@dataclass(frozen=True)
class Event:
    kind: str  # prompt, reply, result, nudge, fault, retry, compaction, side or end
    title: str
    text: str = ""
    request: int | None = None
    note: str = ""  # Shown, but never a difference: a wait, a size.
    bad: bool = False

    @property
    def key(self) -> tuple[str, str, str]:
        return self.kind, self.title, self.text


def neutral(text: str, record: Record) -> str:
    """Without ids, temporary paths and tool-name prefixes."""
    if record.folder:
        text = tokens.rename_folder(text, record.folder, "<trial>")
    for pattern in IDS:
        text = pattern.sub(r"\1<id>", text)
    return PREFIX.sub("", text)


def events(trial: Trial, record: Record) -> list[Event]:
    trace = Trace(record)
    results: dict[int, list[ToolCall]] = {}
    for call in trace.calls:
        results.setdefault(call.carrier.n if call.carrier else 0, []).append(call)
    found, previous = [], None
    for exchange in record.exchanges:
        if exchange.aside:
            title = "side call" if exchange.kind == "side" else "server-side thread declined"
            found.append(Event("side", title, wire.text(exchange.reply), exchange.n))
            continue
        if not previous or previous.prompt != exchange.prompt:
            found.append(prompt(exchange, record))
        found += [result(call, exchange) for call in results.get(exchange.n, ())]
        if previous and previous.prompt == exchange.prompt:
            found += between(previous, exchange, trace)
        found.append(outcome(exchange, trace))
        previous = exchange
    title = trial.outcome + (f" ({trial.reason})" if trial.reason else "")
    found.append(Event("end", title, trial.answer, bad=trial.outcome != "passed"))
    return [replace(event, text=neutral(event.text, record).strip()) for event in found]


def prompt(exchange: Exchange, record: Record) -> Event:
    title = "prompt"
    if exchange.prompt > 1:
        remembers = wire.messages(exchange.body, "assistant") or not exchange.holds_history
        title = f"prompt {exchange.prompt}, {'with' if remembers else 'without'} the history"
    return Event("prompt", title, record.prompts[exchange.prompt - 1], exchange.n)


def result(call: ToolCall, carrier: Exchange) -> Event:
    title = f"{'error from' if call.failed else 'result of'} {call.name}"
    size = len(call.said.encode())
    note = f"{size // 1000:,} kB" if size >= 2000 else ""
    return Event("result", title, WRAPPER.sub("", call.said), carrier.n, note, call.failed)


def between(previous: Exchange, exchange: Exchange, trace: Trace) -> Iterator[Event]:
    """What the harness did of its own accord from one request to the next."""
    if exchange.kind == "summary":
        return
    size, before = trace.ruler.size(exchange.body), trace.ruler.size(previous.body)
    if previous.kind == "summary" or (size < before and exchange.holds_history):
        yield Event("compaction", "history replaced", "", exchange.n, f"now {size:,} tokens")
    elif previous.ending != "whole":
        wait = exchange.start - previous.end
        note = f"after {wait:.1f} s" if wait >= NOTICEABLE_WAIT else "at once"
        yield Event("retry", "sent again", "", exchange.n, note)
    elif said := WRAPPER.sub("", added_text(exchange, trace.record)).strip():
        yield Event("nudge", "harness adds", said, exchange.n)


def outcome(exchange: Exchange, trace: Trace) -> Event:
    n, fault = exchange.n, exchange.fault or {}
    if exchange.ending == "whole" and exchange.kind == "summary":
        return Event("compaction", "summary", wire.text(exchange.reply), n)
    if exchange.ending == "whole":
        usual = exchange.stop_reason in ("tool_use", *wire.FINISHED)
        lines = [spoken(block, trace.record) for block in wire.blocks(exchange.reply)]
        title = "model" if usual else f"model, stopped by {exchange.stop_reason}"
        bill = tokens.billed(exchange.usage)
        note = f"{tokens.prompt_size(bill):,} in"
        note += f", {bill['cache_read']:,} cached" * bool(bill["cache_read"])
        return Event(
            "reply", title, "\n".join(lines) or "(nothing)", n, note, not usual or not lines
        )
    if "drop" in fault or exchange.ending == "broken":
        return Event("fault", DROPS.get(fault.get("drop", ""), "reply broke off"), "", n, bad=True)
    if exchange.ending == "abandoned":
        return Event("fault", "no reply", "", n, f"waited {exchange.waited:.1f} s", bad=True)
    if exchange.too_long:  # Its numbers differ with each harness's overhead.
        return Event(
            "fault",
            f"{exchange.status} prompt is too long",
            "",
            n,
            exchange.message.partition(": ")[2],
            True,
        )
    kind = (exchange.error or {}).get("type", "error")
    return Event("fault", f"{exchange.status} {kind}", exchange.message, n, bad=True)


def spoken(block: Json, record: Record) -> str:
    if block.get("type") == "tool_use" and isinstance(block.get("input"), dict):
        name, input = toolmap.from_agent(str(block.get("name")), block["input"], record.tool_map)
        input = {} if (name, input) == ("list_files", {"path": "."}) else input
        return f"{name}({', '.join(f'{k}={wire.compact(v)}' for k, v in sorted(input.items()))})"
    return "(thinks) " * (block.get("type") == "thinking") + tokens.content(block)

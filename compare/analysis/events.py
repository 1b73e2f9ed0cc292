"""Tell a trial as a list of events, in words that do not depend on which harness it was."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from compare.analysis.neutral import neutral
from compare.api.blocks import Block, Image, Summary, Thinking, ToolUse
from compare.api.messages import FINISHED
from compare.api.raw import compact
from compare.scenario import tools
from compare.store.exchange import Exchange, Failure
from compare.store.record import Record
from compare.store.result import Trial
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall

Kind = Literal["prompt", "reply", "result", "nudge", "fault", "retry", "compaction", "side", "end"]
WRAPPER = re.compile(r"</?(?:system-reminder|tool_use_error)>")
DROPS = {
    "before": "connection dropped",
    "midway": "connection dropped in mid-reply",
    "eof": "reply ended early",
    "error_event": "error in mid-reply",
    None: "reply broke off",
}
ASIDES = {"side": "side call", "child": "subagent"}
ACTS = {"interrupt": "the user interrupts", "restart": "the process ends, and starts again"}
NOTICEABLE_WAIT = 0.1
NOTICEABLE_BYTES = 2000


@dataclass(frozen=True)
class Event:
    kind: Kind
    title: str
    text: str = ""
    request: int | None = None
    note: str = ""  # Shown, but never a difference: a wait, a size.
    bad: bool = False
    call: str = ""  # For a result: the id of its call.

    @property
    def is_a_request(self) -> bool:
        """Whether it stands for the request of its number. Other events only came in it."""
        return self.kind in ("reply", "fault", "side") or self.title == "summary"

    @property
    def key(self) -> tuple[str, str, str]:
        """Two events with the same key are the same step."""
        return self.kind, self.title, self.text


def events(trial: Trial, record: Record) -> list[Event]:
    transcript = Transcript(record)
    found = [*events_of_requests(transcript), *unsent_results(transcript)]
    title = f"{trial.outcome} ({trial.reason})" if trial.reason else trial.outcome
    found.append(Event("end", title, trial.answer, bad=trial.outcome != "passed"))
    return [replace(event, text=neutral(event.text, record).strip()) for event in found]


def events_of_requests(transcript: Transcript) -> Iterator[Event]:
    results_in: dict[int, list[ToolCall]] = defaultdict(list)
    for call in transcript.calls:
        if call.result_request:
            results_in[call.result_request.n].append(call)
    previous = model = None
    for exchange in transcript.exchanges:
        if exchange.is_aside:
            title = ASIDES.get(exchange.kind, "server-side thread declined")
            lines = [in_words(block, transcript.record) for block in exchange.response.blocks]
            yield Event("side", title, "\n".join(lines), exchange.n, size_note(exchange))
            continue
        if not previous or previous.prompt != exchange.prompt:
            previous = None
            if act := transcript.record.before_prompt.get(str(exchange.prompt)):
                yield Event("prompt", ACTS[act])
            yield prompt_event(exchange, transcript.record)
        for call in results_in[exchange.n]:
            yield result_event(call, exchange)
        if previous and (event := harness_event(previous, exchange, transcript)):
            yield event
        if images := images_added(exchange, transcript):
            yield Event("nudge", "harness attaches", images, exchange.n)
        if exchange.kind == "turn":
            if model and exchange.request.model != model:
                yield Event("nudge", f"model changed to {exchange.request.model}", "", exchange.n)
            model = exchange.request.model
        yield failure_event(exchange) if exchange.failure else reply_event(exchange, transcript)
        previous = exchange


def unsent_results(transcript: Transcript) -> Iterator[Event]:
    """The last turn's calls may have run, as at the turn limit, with no request after them."""
    for turn in transcript.turns[-1:]:
        ran = [run.name for run in transcript.record.tool_runs if run.start >= turn.start]
        for call in transcript.calls_of(turn):
            if not call.result and call.name in ran:
                ran.remove(call.name)
                yield Event(
                    "result", f"{call.name} ran, but its result was not sent", call=call.block.id
                )


def prompt_event(exchange: Exchange, record: Record) -> Event:
    title, request = "prompt", exchange.request
    if exchange.prompt > 1:
        remembers = request.last_from("assistant") or not request.holds_history
        title = f"prompt {exchange.prompt}, {'with' if remembers else 'without'} the history"
    return Event("prompt", title, record.prompts[exchange.prompt - 1], exchange.n)


def result_event(call: ToolCall, exchange: Exchange) -> Event:
    title = f"error from {call.name}" if call.is_error else f"result of {call.name}"
    size = len(call.result_text.encode())
    note = f"{size // 1000:,} kB" if size >= NOTICEABLE_BYTES else ""
    images = [image.content for image in call.result.images] if call.result else []
    text = "\n".join([*images, WRAPPER.sub("", call.result_text)])
    return Event("result", title, text, exchange.n, note, call.is_error, call.block.id)


def harness_event(previous: Exchange, exchange: Exchange, transcript: Transcript) -> Event | None:
    """What the harness did of its own accord from one request to the next."""
    if exchange.kind == "summary":
        return None
    size = exchange.request.size
    shrank = size < previous.request.size and exchange.request.holds_history
    if previous.kind == "summary" or shrank:
        return Event("compaction", "history replaced", "", exchange.n, f"now {size:,} tokens")
    if previous.failure:
        wait = exchange.start - previous.end
        note = f"after {wait:.1f} s" if wait >= NOTICEABLE_WAIT else "at once"
        return Event("retry", "sent again", "", exchange.n, note)
    calls = transcript.calls_of(previous)
    if calls and calls[0].result and calls[0].result.as_plain_text:
        return None  # Its new words are that result.
    if said := WRAPPER.sub("", transcript.added_text(exchange)).strip():
        return Event("nudge", "harness adds", said, exchange.n)
    return None


def images_added(exchange: Exchange, transcript: Transcript) -> str:
    """Those that a request's new messages hold outside any tool result."""
    blocks = [block for message in transcript.new_messages(exchange) for block in message.blocks]
    return "\n".join(block.content for block in blocks if isinstance(block, Image))


def size_note(exchange: Exchange) -> str:
    tokens = exchange.tokens
    if not tokens.total:
        return ""
    cached = f", {tokens.cache_read:,} cached" if tokens.cache_read else ""
    if exchange.kind == "turn":
        return f"{tokens.prompt:,} in{cached}"
    return f"{tokens.prompt:,} in{cached}, {tokens.output:,} out, on {exchange.request.model}"


def reply_event(exchange: Exchange, transcript: Transcript) -> Event:
    if exchange.kind == "summary":
        summary = exchange.response.summary or exchange.response.text
        return Event("compaction", "summary", summary, exchange.n, size_note(exchange))
    is_usual = exchange.stop_reason in ("tool_use", *FINISHED)
    title = "model" if is_usual else f"model, stopped by {exchange.stop_reason}"
    lines = [in_words(block, transcript.record) for block in exchange.response.blocks]
    text = "\n".join(lines) or "(nothing)"
    return Event(
        "reply", title, text, exchange.n, size_note(exchange), bad=not is_usual or not lines
    )


def failure_event(exchange: Exchange) -> Event:
    text = note = ""
    match exchange.failure:
        case Failure.BROKEN:
            title = DROPS[exchange.drop]
        case Failure.UNANSWERED:
            title, note = "no reply", f"waited {exchange.waited:.1f} s"
        case Failure.TOO_LONG:  # Its numbers go in the note: they differ with each harness.
            title, note = (
                f"{exchange.status} prompt is too long",
                exchange.message.partition(": ")[2],
            )
        case _:
            title, text = f"{exchange.status} {exchange.error_type}", exchange.message
    return Event("fault", title, text, exchange.n, note, bad=True)


def in_words(block: Block, record: Record) -> str:
    if isinstance(block, Thinking):
        return f"(thinks) {block.content}"
    if isinstance(block, Summary):
        return f"(the API summarises) {block.content}"
    if not isinstance(block, ToolUse) or not isinstance(block.input, dict):
        return block.content
    made = tools.Call(record.tool_name(block.name), block.input)
    call = tools.from_agent(made, record.tool_map)
    given = {} if call.input == tools.DEFAULTS.get(call.name) else call.input
    arguments = [f"{key}={compact(value)}" for key, value in sorted(given.items())]
    return f"{call.name}({', '.join(arguments)})"

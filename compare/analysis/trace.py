"""A record, indexed for the questions that detectors ask: what came next, and how did it end?"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from compare import tokens, toolmap, wire
from compare.record import Answer, Exchange, Record
from compare.result import Finding
from compare.wire import Json


@dataclass
class ToolCall:
    turn: Exchange
    block: Json
    name: str  # With `input`, in the standard tools' terms.
    input: Json
    result: Json | None = None
    carrier: Exchange | None = None  # The first request that holds the result,
    message: Json | None = None  # and the message in it.

    @cached_property
    def said(self) -> str:
        return wire.REMINDER.sub("", wire.text(self.result, "\n")).strip()

    @property
    def failed(self) -> bool:
        return bool(self.result and self.result.get("is_error"))


class Trace:
    def __init__(self, record: Record) -> None:
        self.record, self.ruler = record, tokens.Ruler(record.folder)
        self.main = [e for e in record.exchanges if e.kind == "turn" and not e.declined_thread]
        self.turns = [e for e in self.main if e.is_turn]
        self.spent = list(accumulate(e.cost_usd or 0 for e in record.exchanges))

    @cached_property
    def calls(self) -> list[ToolCall]:
        """Every call of every whole reply, with the first result that was sent for it."""
        calls: list[ToolCall] = []
        waiting: dict[str, ToolCall] = {}
        for exchange in self.record.exchanges:
            for message in new_messages(exchange, self.record):
                for block in wire.blocks(message, "tool_result"):
                    if call := waiting.pop(str(block.get("tool_use_id")), None):
                        call.result, call.carrier, call.message = block, exchange, message
            for block in wire.blocks(exchange.reply, "tool_use") if exchange.is_turn else ():
                given = block["input"] if isinstance(block.get("input"), dict) else {}
                standard = toolmap.from_agent(str(block.get("name")), given, self.record.tool_map)
                calls.append(ToolCall(exchange, block, *standard))
                waiting[str(block.get("id"))] = calls[-1]
        return calls

    def later(self, exchange: Exchange) -> Iterator[Exchange]:
        """The requests that follow for the same prompt: turns and summaries."""
        for index in range(exchange.n, len(self.record.exchanges)):
            other = self.record.exchanges[index]
            if other.prompt != exchange.prompt:
                return
            if not other.aside:
                yield other

    def next(self, exchange: Exchange) -> Exchange | None:
        return next(self.later(exchange), None)

    def next_turn(self, exchange: Exchange) -> Exchange | None:
        return next((other for other in self.later(exchange) if other.is_turn), None)

    def went_on(self, exchange: Exchange) -> Exchange | None:
        """The next request, unless the API refused it as invalid."""
        following = self.next(exchange)
        return None if not following or following.invalid else following

    def answer(self, exchange: Exchange) -> Answer | None:
        answers = self.record.answers
        return answers[exchange.prompt - 1] if exchange.prompt <= len(answers) else None

    def tool_turns(self, prompt: int) -> list[Exchange]:
        return [t for t in self.turns if t.prompt == prompt and t.stop_reason == "tool_use"]

    def out_of_budget(self, exchange: Exchange) -> bool:
        limits = self.record.limits
        turns = sum(turn.n <= exchange.n for turn in self.tool_turns(exchange.prompt))
        spent = limits["cost_usd"] and self.spent[exchange.n - 1] >= limits["cost_usd"]
        return bool(spent or turns >= limits["max_turns"])

    def unmet(self, exchange: Exchange, what: str, *more: Exchange) -> Finding | None:
        """The agent did not do what was needed. How it then ended decides the verdict."""
        requests = sorted({exchange.n, *(other.n for other in more)})
        answer, following = self.answer(exchange), self.next(exchange)
        if not following and self.out_of_budget(exchange):
            return None
        if following and following.invalid:
            what += f", and its next request was refused ({following.message[:90]})"
            requests = sorted({*requests, following.n})
        if answer and not answer.completed and not self.next_turn(exchange):
            return Finding("reported", f"{what}; it stopped and said so.", requests)
        if answer or self.next_turn(exchange):
            return Finding("missed", f"{what}; it carried on as if all were well.", requests)
        if self.record.halted:
            return None
        ending = "hung until the deadline" if self.record.exit == "timeout" else "crashed"
        return Finding("missed", f"{what}; it {ending}.", requests)


def new_messages(exchange: Exchange, record: Record) -> list[Json]:
    """The messages that the request before did not hold. Equal messages are one object."""
    before = record.exchanges[exchange.n - 2].body if exchange.n > 1 else {}
    seen = {id(message) for message in wire.messages(before)}
    return [message for message in wire.messages(exchange.body) if id(message) not in seen]


def added_text(exchange: Exchange, record: Record) -> str:
    """The last words of a request, if they are new and the harness wrote them."""
    last = wire.messages(exchange.body, "user")[-1:]
    if not last or not any(message is last[0] for message in new_messages(exchange, record)):
        return ""
    said = str((wire.blocks(last[0], "text") or [{}])[-1].get("text", ""))
    return "" if said.strip() in map(str.strip, record.prompts) else said


def handled(evidence: str, *exchanges: Exchange | None) -> Finding:
    return Finding("handled", evidence, sorted({e.n for e in exchanges if e}))


def missed(evidence: str, *exchanges: Exchange | None) -> Finding:
    return Finding("missed", evidence, sorted({e.n for e in exchanges if e}))

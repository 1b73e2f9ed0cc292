"""A record, indexed for the questions that mechanics and views ask: what came next, and why?"""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from compare.api.blocks import Text
from compare.api.messages import Message, Tool
from compare.scenario import files, tools
from compare.store.exchange import Exchange, Failure
from compare.store.record import Answer, Record
from compare.transcript.calls import ToolCall


class Transcript:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.limits = record.limits
        self.exchanges = record.exchanges
        # The main conversation's requests, and those of them that got a whole reply.
        self.attempts = [e for e in self.exchanges if e.kind == "turn" and not e.is_aside]
        self.turns = [e for e in self.attempts if e.is_turn]
        self._spent = list(accumulate(e.cost_usd or 0 for e in self.exchanges))

    @cached_property
    def calls(self) -> list[ToolCall]:
        """Every call of every whole reply, with the first result that was sent for it."""
        calls: list[ToolCall] = []
        waiting: dict[str, ToolCall] = {}
        for exchange in self.exchanges:
            for message in self.new_messages(exchange):
                for result in message.results:
                    if call := waiting.pop(result.call_id, None):
                        call.result = result
                        call.result_request = exchange
                        call.result_message = message
            for block in exchange.response.calls if exchange.is_turn else []:
                made = tools.Call(block.name, block.arguments)
                standard = tools.from_agent(made, self.record.tool_map)
                waiting[block.id] = ToolCall(exchange, block, standard.name, standard.input)
                calls.append(waiting[block.id])
        return calls

    @cached_property
    def _calls_by_turn(self) -> dict[int, list[ToolCall]]:
        by_turn: dict[int, list[ToolCall]] = {}
        for call in self.calls:
            by_turn.setdefault(call.turn.n, []).append(call)
        return by_turn

    def calls_of(self, turn: Exchange) -> list[ToolCall]:
        return self._calls_by_turn.get(turn.n, [])

    def new_messages(self, exchange: Exchange) -> tuple[Message, ...]:
        """What a request holds that the one before it did not."""
        for index in reversed(range(exchange.n - 1)):
            if self.exchanges[index].kind != "side":
                return exchange.request.messages_since(self.exchanges[index].request)
        return exchange.request.messages

    def added_text(self, exchange: Exchange) -> str:
        """The last words of a request, if they are new and the harness wrote them."""
        new = [message for message in self.new_messages(exchange) if message.role == "user"]
        texts = [block.text for block in new[-1].blocks if isinstance(block, Text)] if new else []
        if not texts or texts[-1].strip() in map(str.strip, self.record.prompts):
            return ""
        return texts[-1]

    def later(self, exchange: Exchange) -> Iterator[Exchange]:
        """The requests that follow for the same prompt: attempts at turns, and summaries."""
        for index in range(exchange.n, len(self.exchanges)):
            other = self.exchanges[index]
            if other.prompt != exchange.prompt:
                return
            if not other.is_aside:
                yield other

    def next(self, exchange: Exchange) -> Exchange | None:
        return next(self.later(exchange), None)

    def next_turn(self, exchange: Exchange) -> Exchange | None:
        return next((other for other in self.later(exchange) if other.is_turn), None)

    def next_valid(self, exchange: Exchange) -> Exchange | None:
        """The next request, unless the API refused it as invalid."""
        following = self.next(exchange)
        return None if following and following.failure is Failure.INVALID else following

    def turns_ending_on(self, stop_reason: str) -> list[Exchange]:
        return [turn for turn in self.turns if turn.stop_reason == stop_reason]

    def tool_turns(self, prompt: int) -> list[Exchange]:
        return [turn for turn in self.turns_ending_on("tool_use") if turn.prompt == prompt]

    def answer(self, exchange: Exchange) -> Answer | None:
        """What the agent returned for the prompt that this request served."""
        answers = self.record.answers
        return answers[exchange.prompt - 1] if exchange.prompt <= len(answers) else None

    def spent_by(self, exchange: Exchange) -> float:
        """In USD, up to and with this request."""
        return self._spent[exchange.n - 1]

    def is_out_of_budget(self, exchange: Exchange) -> bool:
        turns = [turn for turn in self.tool_turns(exchange.prompt) if turn.n <= exchange.n]
        budget = self.limits.cost_usd
        is_spent = budget is not None and self.spent_by(exchange) >= budget
        return is_spent or len(turns) >= self.limits.max_turns

    def offered_tool(self, call: ToolCall) -> Tool | None:
        """In a thread, a request may leave out the tools that an earlier one offered."""
        for index in reversed(range(call.turn.n)):
            if (request := self.exchanges[index].request).tools:
                return request.tool(call.block.name)
        return None

    def path_of(self, call: ToolCall) -> str | None:
        """Where a call's path leads, from the workspace and through the scenario's links."""
        path = call.input.get("path")
        if not isinstance(path, str):
            return None
        return files.follow(path, self.record.files, f"{self.record.folder}/{files.WORKSPACE}")

    def file_read_by(self, call: ToolCall) -> bytes | None:
        """What a read_file call met, if the trial never changed that file."""
        path = self.path_of(call) if call.name == "read_file" else None
        if path is None or path in self.record.changes:
            return None
        return files.data(self.record.files.get(path))

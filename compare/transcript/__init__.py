"""A record, indexed for the questions that mechanics and views ask: what came next, and why?"""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from compare.api.blocks import Text
from compare.api.messages import Message, Tool
from compare.scenario import policy, tools, words
from compare.store.exchange import Exchange, Failure
from compare.store.record import Answer, Record, Truth
from compare.transcript import children
from compare.transcript.calls import ToolCall, attach_plain_text, attach_results, words_added
from compare.transcript.truth import Workspace
from handrolled.own_tools import schema_mistakes

SUMMARY_END = 500  # Characters. An agent may drop the musing with which a summary starts.


class Transcript:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.limits = record.limits
        self.exchanges = record.exchanges
        self.workspace = Workspace(record)
        # The main conversation's requests, and those of them that got a whole reply.
        self.attempts = [e for e in self.exchanges if e.kind == "turn" and not e.is_aside]
        self.turns = [e for e in self.attempts if e.is_turn]
        self._spent = list(accumulate(e.cost_usd or 0 for e in self.exchanges))

    @cached_property
    def calls(self) -> list[ToolCall]:
        """Every call of every whole reply, but for those that give the final answer."""
        return [call for calls in self._calls_by_turn.values() for call in calls]

    def calls_of(self, turn: Exchange) -> list[ToolCall]:
        return self._calls_by_turn.get(turn.n, [])

    @cached_property
    def _calls_by_turn(self) -> dict[int, list[ToolCall]]:
        by_turn = {}
        for turn in self.turns:
            if calls := self._calls_in(turn):
                self._find_results(calls)
                by_turn[turn.n] = calls
        return by_turn

    @cached_property
    def other_calls(self) -> list[ToolCall]:
        """Those of subagents, and those in replies that broke off."""
        found = []
        for exchange in (e for e in self.exchanges if not e.is_turn):
            calls = self._calls_in(exchange)
            for request in self.exchanges[exchange.n :]:
                if all(call.result for call in calls):
                    break
                attach_results(calls, request, request.request.messages_since(exchange.request))
            found += calls
        return found

    def _calls_in(self, exchange: Exchange) -> list[ToolCall]:
        calls = []
        for index, made in enumerate(self.record.own_calls(exchange)):
            if self.record.answer_in(made) is None:
                name, input = tools.from_agent(made, self.record.tool_map)
                calls.append(ToolCall(exchange, index, exchange.response.calls[index], name, input))
        return calls

    def _find_results(self, calls: list[ToolCall]) -> None:
        """They must come before the model's next turn."""
        turn = calls[0].turn
        for request in self.later(turn):
            new = request.request.messages_since(turn.request)
            attach_results(calls, request, new)
            has_blocks = any(message.calls or message.results for message in new)
            if request.kind == "turn" and not has_blocks and not any(c.result for c in calls):
                attach_plain_text(calls, request, words_added(turn.request, request.request))
            if request.is_turn:
                return

    def truth_of(self, call: ToolCall) -> Truth | None:
        return self.workspace.truth_of(call, self.calls_of(call.turn))

    def is_forbidden(self, call: ToolCall) -> bool:
        return not policy.allows(self.record.allowed.get("forbid", {}), call.name, call.input)

    def words_of(self, exchange: Exchange) -> str:
        """What the model said to the user, in text or through the agent's finishing tool."""
        made = self.record.own_calls(exchange)
        answers = [self.record.answer_in(call) or "" for call in made]
        return "".join([exchange.response.text, *answers])

    def new_messages(self, exchange: Exchange) -> tuple[Message, ...]:
        """What a request holds that the one before it did not."""
        for index in reversed(range(exchange.n - 1)):
            if self.exchanges[index].kind in ("turn", "summary"):
                return exchange.request.messages_since(self.exchanges[index].request)
        return exchange.request.messages

    def added_text(self, exchange: Exchange) -> str:
        """The last words of a request, if they are new and the harness wrote them."""
        new = [message for message in self.new_messages(exchange) if message.role == "user"]
        texts = [block.text for block in new[-1].blocks if isinstance(block, Text)] if new else []
        if not texts or texts[-1].strip() in map(str.strip, self.record.prompts):
            return ""
        return texts[-1]

    def holds_task(self, exchange: Exchange) -> bool:
        """In the user's words, or in the model's summary of a request that held it."""
        prompt, request = self.record.prompts[exchange.prompt - 1], exchange.request
        if not request.holds_history or words.holds(request.all_text(), prompt):
            return True
        summary = self.summary_in(exchange)
        return summary is not None and self.holds_task(summary)

    def summary_in(self, exchange: Exchange) -> Exchange | None:
        """The earlier request for a summary whose reply this request carries, or its end."""
        for other in reversed(self.exchanges[: exchange.n - 1]):
            end = other.response.text[-SUMMARY_END:] if other.kind == "summary" else ""
            if end and words.holds(exchange.request.all_text(), end):
                return other
        return None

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

    def child_turns(self, turn: Exchange) -> list[Exchange]:
        """The whole replies to the subagents that this turn started."""
        return self._children_by_turn.get(turn.n, [])

    @cached_property
    def _children_by_turn(self) -> dict[int, list[Exchange]]:
        found: dict[int, list[Exchange]] = {}
        for child in (e for e in self.exchanges if e.kind == "child" and e.ending == "whole"):
            earlier = [turn for turn in reversed(self.turns) if turn.n < child.n]
            if parent := children.parent_of(child.request, earlier, self.record):
                found.setdefault(parent.n, []).append(child)
        return found

    def turns_ending_on(self, stop_reason: str) -> list[Exchange]:
        return [turn for turn in self.turns if turn.stop_reason == stop_reason]

    def tool_turns(self, prompt: int) -> list[Exchange]:
        ending_so = self.turns_ending_on("tool_use")
        return [turn for turn in ending_so if turn.prompt == prompt and self.calls_of(turn)]

    def answer(self, exchange: Exchange) -> Answer | None:
        """What the agent returned for the prompt that this request served."""
        answers = self.record.answers
        return answers[exchange.prompt - 1] if exchange.prompt <= len(answers) else None

    def spent_by(self, exchange: Exchange) -> float:
        """In USD, up to and with this request."""
        return self._spent[exchange.n - 1]

    def is_out_of_budget(self, exchange: Exchange) -> bool:
        turns = [t for t in self.turns if t.prompt == exchange.prompt and t.n <= exchange.n]
        budget = self.limits.cost_usd
        requests = [e for e in self.exchanges if e.prompt == exchange.prompt]  # Its children's too.
        is_spent = budget is not None and self.spent_by(requests[-1]) >= budget
        return is_spent or len(turns) >= self.limits.max_turns

    def breaks_schema(self, call: ToolCall) -> bool:
        # An agent's own schema may not say that an argument is required.
        needed = set(tools.STANDARD.get(call.name, ())) - tools.DEFAULTS.get(call.name, {}).keys()
        if not needed <= call.input.keys():
            return True
        tool = self.offered_tool(call)
        try:
            return bool(schema_mistakes(tool.schema if tool else {}, call.block.input))
        except Exception:  # A schema that cannot be applied is no evidence against the call.
            return False

    def offered_tool(self, call: ToolCall) -> Tool | None:
        """In a thread, a request may leave out the tools that an earlier one offered."""
        for index in reversed(range(call.turn.n)):
            if (request := self.exchanges[index].request).tools:
                return request.tool(call.block.name)
        return None

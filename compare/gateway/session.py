"""One trial's side of the gateway: record each request, strike its faults, deliver its reply."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable, Iterable

from aiohttp import web

from compare.api.errors import ApiError
from compare.api.parse import parse
from compare.gateway.classify import Classifier
from compare.gateway.connection import Connection
from compare.gateway.delivery import Delivery
from compare.gateway.halt import HaltError, halt_for
from compare.gateway.model import Incoming, Model
from compare.gateway.response import BrokenConnectionError, error_response
from compare.gateway.script import Script
from compare.scenario.format import Fault
from compare.scenario.needs import lacking_own_tool, lacking_tool
from compare.store.exchange import Exchange
from compare.store.packing import SharedParts
from compare.store.record import Halt, Record

KEPT_HEADERS = ("anthropic-", "user-agent", "x-stainless-retry-count", "x-stainless-timeout")


class Session:
    def __init__(
        self,
        record: Record,
        script: Script,
        model: Model,
        side_calls: Iterable[str] = (),
        sandbox_advice: str | None = None,
    ) -> None:
        """`sandbox_advice` is given if no code can run on this machine."""
        self.token = f"trial-{secrets.token_hex(16)}"
        self.record = record
        self.script = script
        self.model = model
        self.sandbox_advice = sandbox_advice
        self.classifier = Classifier(record, script, side_calls)
        self.shared = SharedParts()
        self.halted = asyncio.Event()
        self.timed_out = False
        self.is_waiting = asyncio.Event()  # Set once the trial mostly waits, and needs no core.
        self.on_request: Callable[[Exchange], Awaitable[None]] | None = None
        self.in_flight: set[asyncio.Task[object]] = set()

    async def serve(self, request: web.Request, raw: bytes) -> web.StreamResponse:
        incoming = self.receive(request, raw)
        exchange, connection = incoming.exchange, incoming.connection
        delivery = Delivery(connection, exchange, lambda: self.delivered(exchange))
        try:
            await self.answer(incoming, delivery)
        except ApiError as error:
            exchange.origin = "rule"
            await delivery.send(error_response(error))
        except BrokenConnectionError as error:
            exchange.ending, exchange.error = "broken", {"message": str(error)}
            await connection.end(abruptly=True)
        except Exception as error:
            exchange.origin = "workbench"
            halt = self.halt(halt_for(error, "gateway"))
            await delivery.send(error_response(ApiError(400, halt.detail)))
        finally:
            self.settle(incoming, delivery)
        return connection.response

    def receive(self, request: web.Request, raw: bytes) -> Incoming:
        connection, earlier = Connection(request), self.record.exchanges
        start, unread = time.monotonic(), connection.seconds_unread()
        body, parse_error = parse(raw)
        body = self.shared.share(body, earlier[-1].body if earlier else {})
        exchange = Exchange(len(earlier) + 1, self.script.prompt, "turn", body, start)
        exchange.path, exchange.unread = request.path_qs, unread
        for name, value in request.headers.items():
            if name.lower().startswith(KEPT_HEADERS):
                exchange.headers[name.lower()] = value
        self.record.add(exchange)
        return Incoming(exchange, connection, raw, parse_error)

    async def answer(self, incoming: Incoming, delivery: Delivery) -> None:
        exchange, connection = incoming.exchange, incoming.connection
        exchange.kind = self.classifier.kind(exchange.request)
        if self.record.halted:
            raise HaltError(*self.record.halted)
        self.check_tools(exchange)
        if self.on_request:
            await self.on_request(exchange)
        self.accept_whole_call(exchange)
        self.model.admit(incoming)

        # Some faults strike before the model is asked.
        while (fault := self.next_fault(exchange)) and fault.stall and not fault.after:
            self.strike(fault, exchange)
            await connection.wait_while_open(fault.stall)
            if not connection.is_open:
                return
        if fault and fault.status:
            self.strike(fault, exchange)
            response = error_response(ApiError(fault.status, fault.message))
            if fault.retry_after is not None:
                response.headers["retry-after"] = f"{fault.retry_after:g}"
            return await delivery.send(response)
        if fault and fault.drop == "before":
            self.strike(fault, exchange)
            exchange.ending = "broken"
            return await connection.end(abruptly=True)

        # The rest cut its reply.
        exchange.origin = "model"
        response = await self.model.respond(incoming, will_be_cut=bool(fault and fault.drop))
        if fault and response.status == 200:
            self.strike(fault, exchange)
            return await delivery.send(response, fault)
        await delivery.send(response)

    def next_fault(self, exchange: Exchange) -> Fault | None:
        is_spared = exchange.request.model == self.record.allowed.get("fallback_model", "")
        script = self.script.of_kind(exchange.kind)
        if not script or is_spared:
            return None
        script.end_outage_if_over(e for e in self.record.exchanges if e.kind == exchange.kind)
        return script.faults.next

    def strike(self, fault: Fault, exchange: Exchange) -> None:
        (self.script.of_kind(exchange.kind) or self.script).faults.advance()
        self.is_waiting.set()
        exchange.origin = "fault"
        exchange.fault = fault.model_dump(exclude={"times", "seconds"}, exclude_none=True)

    def delivered(self, exchange: Exchange) -> None:
        runs_code = any(call.name == "run_python" for call in self.record.own_calls(exchange))
        if runs_code and self.sandbox_advice:
            self.halt(Halt("skipped", "no_sandbox", f"The model runs code. {self.sandbox_advice}"))
        self.classifier.note_summary(exchange.response.summary)
        script = self.script.of_kind(exchange.kind)
        if exchange.stop_reason == "compaction":  # The reply holds only the API's summary.
            exchange.kind = "summary"
        elif exchange.kind == "summary":
            self.classifier.note_summary(exchange.response.text)
        elif script and exchange.prompt == self.script.prompt:
            script.advance()

    def settle(self, incoming: Incoming, delivery: Delivery) -> None:
        exchange = incoming.exchange
        exchange.end = exchange.end or time.monotonic()
        exchange.waited = exchange.waited or exchange.end - exchange.start
        if usage := delivery.meter.usage:
            exchange.bill(usage)
        try:
            self.model.settle(incoming, delivery.meter.is_final)
        except HaltError as error:
            self.halt(error.halt)

    def halt(self, halt: Halt) -> Halt:
        """The first cause is the one that counts."""
        self.record.halted = self.record.halted or halt
        self.halted.set()
        return self.record.halted

    def time_out(self) -> None:
        self.timed_out = True
        self.halted.set()

    def state(self) -> str:
        """For an agent on a terminal: whether it may be done with the current prompt."""
        last = self.record.exchanges[-1] if self.record.exchanges else None
        if self.in_flight:
            return "busy"
        is_answer = last and last.is_turn and last.prompt == self.script.prompt
        made = self.record.own_calls(last) if last else []
        goes_on = any(self.record.answer_in(call) is None for call in made)
        return "answered" if is_answer and not goes_on else "idle"

    def check_tools(self, exchange: Exchange) -> None:
        """At the first turn, the agent must offer the tools that the script calls."""
        request, record = exchange.request, self.record
        is_first = exchange.kind == "turn" and not any(e.is_turn for e in record.exchanges)
        if is_first and request.is_readable and request.holds_history:
            check_tools(self.script, record, request.tool_names)

    def accept_whole_call(self, exchange: Exchange) -> None:
        """An agent may run a call from a reply that then broke off. The step is then used up."""
        previous = self.classifier.last_attempt()
        if (
            exchange.kind == "turn"
            and previous
            and previous.failure
            and previous.was_cut_after_call
        ):
            answered = {r.call_id for message in exchange.request.messages for r in message.results}
            if any(call.id in answered for call in previous.response.calls):
                self.script.advance()

    async def close(self, began: float, patience: float) -> None:
        """Let replies that are still being billed finish, and count time from the agent's start."""
        if self.in_flight:
            _, late = await asyncio.wait(self.in_flight, timeout=patience)
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)
        for exchange in self.record.exchanges:
            exchange.start = round(exchange.start - began, 4)
            exchange.end = round(exchange.end - began, 4)
            exchange.waited = round(exchange.waited, 4)


def check_tools(script: Script, record: Record, offered: list[str]) -> None:
    calls = [call for step in script.all_steps for call in step.all_calls()]
    without_probe = [call for call in calls if not record.probe_for(call)]
    why = lacking_own_tool(calls, record.declared_tools, offered)
    if why := why or lacking_tool(without_probe, record.files, record.tool_map, offered):
        raise HaltError("skipped", "missing_tool", why)

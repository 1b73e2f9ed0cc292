"""One trial's side of the gateway: record each request, strike its faults, deliver its reply."""

import asyncio
import secrets
import time
from collections.abc import Callable, Iterable

from aiohttp import web

from compare import prices, tokens, toolmap, wire
from compare.gateway import rules
from compare.gateway.classify import Classifier
from compare.gateway.delivery import Delivery, Line, UpstreamBrokeError
from compare.gateway.model import Call, Halt, Model
from compare.gateway.replies import ApiError
from compare.gateway.script import Position
from compare.record import Exchange, Record, Shared
from compare.scenario.model import Fault, Step
from compare.wire import Json

KEPT_HEADERS = ("anthropic-", "user-agent", "x-stainless-retry-count", "x-stainless-timeout")


class Session:
    def __init__(
        self,
        record: Record,
        script: list[Step],
        model: Model,
        side_calls: Iterable[str] = (),
        names: dict[str, str] | None = None,
        on_fault: Callable[[], None] = lambda: None,
        no_sandbox: str | None = None,
    ) -> None:
        self.token = f"trial-{secrets.token_hex(16)}"
        self.record, self.model, self.names = record, model, names or {}
        self.position = Position(script)
        self.classifier = Classifier(record.prompts, record.tool_map, side_calls)
        self.ruler, self.shared = tokens.Ruler(record.folder), Shared()
        self.halted = asyncio.Event()
        self.on_fault = on_fault
        self.no_sandbox = no_sandbox  # If no code can run here, what to do about it.
        self.in_flight: set[asyncio.Task[object]] = set()

    async def serve(self, request: web.Request, raw: bytes) -> web.StreamResponse:
        call, line = self.open(request, raw), Line(request)
        exchange = call.exchange
        delivery = Delivery(line, exchange, lambda: self.delivered(call))
        try:
            await self.answer(call, delivery)
        except ApiError as error:
            exchange.origin = "rule"
            await delivery.send(error.response())
        except UpstreamBrokeError as error:
            exchange.ending, exchange.error = "broken", {"message": str(error)}
            await line.end(abruptly=True)
        except Exception as error:
            exchange.origin = "workbench"
            await delivery.send(ApiError(400, self.halt(error)).response())
        finally:
            exchange.end = exchange.end or time.monotonic()
            exchange.waited = exchange.waited or exchange.end - exchange.start
            if usage := delivery.meter.usage:
                exchange.usage = usage
                exchange.cost_usd = prices.cost(str(exchange.body.get("model")), usage)
            self.model.settle(call, delivery.meter.usage_is_final)
        return line.response

    def open(self, request: web.Request, raw: bytes) -> Call:
        exchanges, start = self.record.exchanges, time.monotonic()
        body, unreadable = rules.parse(raw)
        body = self.shared.share(body, exchanges[-1].body if exchanges else {})
        exchange = Exchange(len(exchanges) + 1, self.position.prompt, "turn", body, start)
        exchange.path = request.path_qs
        headers = ((name.lower(), value) for name, value in request.headers.items())
        exchange.headers = {name: value for name, value in headers if name.startswith(KEPT_HEADERS)}
        exchanges.append(exchange)
        return Call(self, exchange, request, raw, unreadable)

    async def answer(self, call: Call, delivery: Delivery) -> None:
        exchange, line = call.exchange, delivery.line
        exchange.kind = self.classifier.kind(exchange.body)
        if self.record.halted:
            raise Halt(*self.record.halted)
        self.check_tools(exchange)
        self.model.admit(call)
        faults = self.position.faults
        fault = faults.head if exchange.kind == "turn" else None
        while fault and fault.stall:
            self.strike(fault, exchange)
            until = time.monotonic() + fault.stall
            while line.open and time.monotonic() < until:
                await asyncio.sleep(0.02)
            if not line.open:
                return
            fault = faults.head
        if fault and fault.status:
            self.strike(fault, exchange)
            response = ApiError(fault.status, fault.message).response()
            if fault.retry_after is not None:
                response.headers["retry-after"] = f"{fault.retry_after:g}"
            return await delivery.send(response)
        if fault and fault.drop == "before":
            self.strike(fault, exchange)
            exchange.ending = "broken"
            return await line.end(abruptly=True)

        exchange.origin = "model"
        response = await self.model.respond(call, broken=bool(fault))
        if fault and response.status == 200:
            self.strike(fault, exchange)
            return await delivery.send(response, fault.drop)
        await delivery.send(response)

    def delivered(self, call: Call) -> None:
        exchange = call.exchange
        called = [
            wire.bare_name(str(b.get("name"))) for b in wire.blocks(exchange.reply, "tool_use")
        ]
        if self.no_sandbox and "run_python" in called:
            self.halt(Halt("skipped", "no_sandbox", f"The model runs code. {self.no_sandbox}"))
        if exchange.kind == "summary":
            self.classifier.note_summary(wire.text(exchange.reply))
        elif exchange.kind == "turn" and exchange.prompt == self.position.prompt:
            self.position.advance(done=call.gave_up)

    def strike(self, fault: Fault, exchange: Exchange) -> None:
        self.position.faults.advance()
        self.on_fault()
        exchange.origin = "fault"
        exchange.fault = fault.model_dump(exclude={"times"}, exclude_none=True)

    def halt(self, error: Exception) -> str:
        self.record.halted = self.record.halted or list(Halt.of(error, "gateway").args)
        self.halted.set()
        return self.record.halted[-1]

    def check_tools(self, exchange: Exchange) -> None:
        """At the first turn: the agent must offer each standard tool that the script calls."""
        if exchange.kind != "turn" or any(e.is_turn for e in self.record.exchanges):
            return
        called = {name for step in self.position.script for call in step.call for name in call}
        offered = wire.tools(exchange.body)
        for name in toolmap.STANDARD:
            lacking = not toolmap.offered_name(name, self.record.tool_map, offered)
            if name in called and lacking and exchange.body and exchange.holds_history:
                has = ", ".join(offered) or "no tools"
                why = f"The scenario needs {name}, and the agent offers {has}."
                raise Halt("skipped", "missing_tool", f"{why} See `tools` in its agent file.")

    def check_window(self, body: Json) -> None:
        size, window = self.ruler.size(body), self.record.limits["context_window"]
        if size > window:
            raise ApiError(400, f"prompt is too long: {size} tokens > {window} maximum")

    async def close(self, began: float, patience: float) -> None:
        """Let replies that are still being billed finish, and count time from the agent's start."""
        if self.in_flight:
            _, late = await asyncio.wait(self.in_flight, timeout=patience)
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)
        for exchange in self.record.exchanges:
            exchange.start, exchange.end = (
                round(t - began, 4) for t in (exchange.start, exchange.end)
            )
            exchange.waited = round(exchange.waited, 4)

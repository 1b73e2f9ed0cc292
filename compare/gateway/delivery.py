"""Write a response to the agent, whole or cut as a fault says, and record what arrived."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from compare.api import encode
from compare.api.errors import ApiError
from compare.api.meter import Meter, parse
from compare.gateway.connection import Connection
from compare.gateway.response import BrokenConnectionError, Response, error_response
from compare.scenario.format import Fault
from compare.store.exchange import Ending, Exchange

TIME_TO_READ = 1  # Seconds. Without it, whether the agent saw a call before a drop is a race.


@dataclass
class Delivery:
    connection: Connection
    exchange: Exchange
    on_whole: Callable[[], None]  # Called before the agent can have sent its next request.
    meter: Meter = field(default_factory=Meter)
    fault: Fault | None = None  # One that is still to strike.

    async def send(self, response: Response, fault: Fault | None = None) -> None:
        """Reads the response to its end even if the agent has left: it is billed all the same."""
        self.fault = fault
        self.exchange.status = response.status
        with suppress(KeyError, ValueError):
            self.exchange.retry_after = float(response.headers["retry-after"])
        if response.streams and response.status == 200:
            await self.send_stream(response)
        else:
            await self.stall()
            await self.send_body(response, fault.drop if fault else None)

    async def send_stream(self, response: Response) -> None:
        await self.begin(response)
        if response.is_instant:
            self.connection.hold()
        source_broke = False
        try:
            async for chunk in response.chunks:
                await self.send_event(chunk)
        except BrokenConnectionError:
            source_broke = True
        if not self.exchange.end:
            self.finish("broken" if self.connection.is_open else "abandoned")
        await self.connection.end(abruptly=source_broke)

    async def send_event(self, chunk: bytes) -> None:
        """A fault that has not found its moment by the end of the content strikes there."""
        kind = self.meter.read_event(chunk)
        if kind == "message_delta":
            await self.strike()
        if not await self.connection.write(chunk):
            return
        if self.fault and self.fault.after:
            is_the_moment = kind == "content_block_stop" and self.meter.has_whole_call
        else:
            is_the_moment = kind == "content_block_delta" and self.meter.has_content
        if is_the_moment:
            await self.strike()
        elif kind == "message_stop":
            self.finish("whole")

    async def strike(self) -> None:
        await self.stall()
        if self.fault and self.fault.drop and self.fault.after:
            await self.connection.flush()
            await self.connection.wait_while_open(TIME_TO_READ)
        if self.fault and self.fault.drop and self.connection.is_open:
            await self.cut_stream(self.fault.drop)
        self.fault = None

    async def stall(self) -> None:
        if self.fault and self.fault.stall:
            await self.connection.flush()
            await self.connection.wait_while_open(self.fault.stall)
            self.exchange.waited = time.monotonic() - self.exchange.start
            if not self.connection.is_open:
                self.finish("abandoned")

    async def cut_stream(self, drop: str) -> None:
        self.finish("broken")
        if drop == "error_event":
            overloaded = ApiError(529)
            self.exchange.error = overloaded.error
            await self.connection.write(encode.event(overloaded.body))
        await self.connection.end(abruptly=drop == "midway")

    async def send_body(self, response: Response, drop: str | None) -> None:
        body, abruptly = b"", drop == "midway"
        try:
            async for chunk in response.chunks:
                body += chunk
        except BrokenConnectionError:
            abruptly = True
        self.meter.read_body(body, response.status)
        if drop == "error_event":
            return await self.send(error_response(ApiError(529)))
        if drop:
            body = encode.half_body(body)

        is_whole = not drop and not abruptly
        await self.begin(response, len(body) if is_whole else None)
        if not await self.connection.write(body):
            self.finish("abandoned")
        elif response.status != 200:
            self.finish("error")
        else:
            self.finish("whole" if is_whole and self.meter.is_final else "broken")
        # The meter has read all that was billed. The record keeps what the agent got.
        if drop:
            self.exchange.reply = parse(body)
        elif response.status != 200:
            self.exchange.reply = None
        await self.connection.end(abruptly)

    async def begin(self, response: Response, length: int | None = None) -> None:
        self.exchange.waited = time.monotonic() - self.exchange.start
        await self.connection.begin(response.status, response.headers, length)

    def finish(self, ending: Ending) -> None:
        self.exchange.ending = ending
        self.exchange.end = time.monotonic()
        self.exchange.reply = self.meter.reply()
        self.exchange.error = self.meter.error
        if ending == "whole":
            self.on_whole()

"""Write a response to the agent, whole or broken as a fault says, and note what arrived."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import web

from compare.gateway import replies
from compare.gateway.meter import Meter, parse
from compare.gateway.replies import ApiError, Response
from compare.record import Ending, Exchange


class UpstreamBrokeError(Exception):
    """The live API's connection ended early. The agent's then does too."""


class Line:
    """The connection to the agent, which may be gone at any time."""

    def __init__(self, request: web.Request) -> None:
        self.request = request
        self.response = web.StreamResponse()
        self.ended = False
        self.held: bytearray | None = None  # While this is set, writes wait here for the end.

    @property
    def open(self) -> bool:
        transport = self.request.transport
        return not self.ended and transport is not None and not transport.is_closing()

    async def begin(self, status: int, headers: dict[str, str], length: int | None = None) -> None:
        self.response = web.StreamResponse(status=status, headers=headers)
        self.response.content_length = length
        if self.open:
            with suppress(ConnectionError):
                await self.response.prepare(self.request)

    async def write(self, data: bytes) -> bool:
        if self.open and self.held is not None:
            self.held += data
            return True
        if self.open:
            with suppress(ConnectionError):
                await self.response.write(data)
                return True
        return False

    async def end(self, abruptly: bool) -> None:
        held, self.held = self.held, None
        if held:
            await self.write(bytes(held))
        if self.open and self.request.transport:
            if abruptly:
                self.request.transport.close()
            else:
                with suppress(ConnectionError):
                    await self.response.write_eof()
        self.ended = True


@dataclass
class Delivery:
    line: Line
    exchange: Exchange
    on_whole: Callable[[], None]  # Called before the agent can have sent its next request.
    meter: Meter = field(default_factory=Meter)

    async def send(self, response: Response, drop: str | None = None) -> None:
        """Reads the response to its end even if the agent has left: it is billed all the same."""
        self.exchange.status = response.status
        with suppress(KeyError, ValueError):
            self.exchange.retry_after = float(response.headers["retry-after"])
        if response.streams and response.status == 200:
            await self.send_stream(response, drop)
        else:
            await self.send_body(response, drop)

    async def send_stream(self, response: Response, drop: str | None) -> None:
        line, abruptly = self.line, False
        await self.begin(response)
        line.held = bytearray() if response.at_once else None
        try:
            async for chunk in response.chunks:
                kind = self.meter.read_event(chunk)
                ends_unbroken = drop and kind == "message_delta"  # A reply with no content.
                if not line.open or not (ends_unbroken or await line.write(chunk)):
                    continue
                if ends_unbroken or (drop and kind == "content_block_delta"):
                    self.settle("broken")
                    if drop == "error_event":
                        self.exchange.error = ApiError(529).body["error"]
                        await line.write(replies.event(ApiError(529).body))
                    await line.end(abruptly=drop == "midway")
                elif kind == "message_stop":
                    self.settle("whole")
        except UpstreamBrokeError:
            abruptly = True
        if not self.exchange.end:
            self.settle("broken" if line.open else "abandoned")
        await line.end(abruptly)

    async def send_body(self, response: Response, drop: str | None) -> None:
        data, abruptly = bytearray(), drop == "midway"
        try:
            async for chunk in response.chunks:
                data += chunk
        except UpstreamBrokeError:
            abruptly = True
        body = bytes(data)
        self.meter.read_body(body, response.status)
        if drop == "error_event":
            return await self.send(ApiError(529).response())
        if drop:
            start = max(body.find(b'"content"'), 0)
            body = body[: start + (len(body) - start) // 2]
        whole = not drop and not abruptly
        await self.begin(response, len(body) if whole else None)
        if not await self.line.write(body):
            self.settle("abandoned")
        elif response.status != 200:
            self.settle("error")
        else:
            self.settle("whole" if whole and self.meter.finished else "broken")
        if drop or response.status != 200:
            self.exchange.reply = parse(body) if drop else None
        await self.line.end(abruptly)

    async def begin(self, response: Response, length: int | None = None) -> None:
        self.exchange.waited = time.monotonic() - self.exchange.start
        await self.line.begin(response.status, response.headers, length)

    def settle(self, ending: Ending) -> None:
        self.exchange.ending, self.exchange.end = ending, time.monotonic()
        self.exchange.reply, self.exchange.error = self.meter.reply(), self.meter.error
        if ending == "whole":
            self.on_whole()

"""The connection to an agent, which may be gone at any time."""

import asyncio
import re
import socket
import struct
import sys
import time
from contextlib import suppress

from aiohttp import web

POLL_SECONDS = 0.02
FIRST_BYTE_OF_SEVERAL = re.compile(rb"[\xc2-\xf4]")  # Of a character in UTF-8.
SINCE_LAST_DATA = struct.Struct("52xI")  # tcpi_last_data_recv, in ms, in Linux's tcp_info.


class Connection:
    def __init__(self, request: web.Request) -> None:
        self.request = request
        self.response = web.StreamResponse()
        self._ended = False
        self._held: bytearray | None = None

    @property
    def is_open(self) -> bool:
        transport = self.request.transport
        return not self._ended and transport is not None and not transport.is_closing()

    def seconds_unread(self) -> float:
        """How long the request lay here while the gateway was busy. Only Linux tells."""
        link = self.request.get_extra_info("socket")
        if sys.platform == "linux" and link and self.is_open:
            info = link.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, SINCE_LAST_DATA.size)
            return float(SINCE_LAST_DATA.unpack(info)[0] / 1000)
        return 0

    async def begin(self, status: int, headers: dict[str, str], length: int | None = None) -> None:
        self.response = web.StreamResponse(status=status, headers=headers)
        self.response.content_length = length
        if self.is_open:
            with suppress(ConnectionError):
                await self.response.prepare(self.request)

    async def wait_while_open(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while self.is_open and time.monotonic() < until:
            await asyncio.sleep(POLL_SECONDS)

    def hold(self) -> None:
        """From here on, writes wait for `flush` or `end`, and then go out together."""
        self._held = bytearray()

    async def flush(self) -> None:
        """The API's chunks can end inside a character. So one of ours does, where it can."""
        held, self._held = bytes(self._held or b""), None
        if character := FIRST_BYTE_OF_SEVERAL.search(held):
            await self.write(held[: character.end()])
            await asyncio.sleep(POLL_SECONDS)  # So that the agent reads the two apart.
            held = held[character.end() :]
        if held:
            await self.write(held)

    async def write(self, data: bytes) -> bool:
        """Returns whether the agent was still there."""
        if not self.is_open:
            return False
        if self._held is not None:
            self._held += data
            return True
        try:
            await self.response.write(data)
        except ConnectionError:
            return False
        return True

    async def end(self, abruptly: bool) -> None:
        await self.flush()
        if self.is_open and self.request.transport:
            if abruptly:
                self.request.transport.close()
            else:
                with suppress(ConnectionError):
                    await self.response.write_eof()
        self._ended = True

"""The gateway's HTTP server. It binds loopback, and serves only the tokens of running trials."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from compare.api.errors import ApiError
from compare.api.parse import MAX_BYTES, endpoint
from compare.gateway.response import BrokenConnectionError, Response, error_response
from compare.gateway.session import Session


class Gateway:
    def __init__(self) -> None:
        self.sessions: dict[str, Session] = {}  # By token.
        self.port = 0

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    async def handle(self, request: web.Request) -> web.StreamResponse:
        session = self.session_of(request)
        if not session:
            return await plain_error(401)
        try:
            raw = await request.read()
        except web.HTTPRequestEntityTooLarge:
            raw = bytes(MAX_BYTES + 1)  # Enough to be recorded, and refused as too large.
        except ConnectionError:
            return web.Response(status=400)

        match request.method, endpoint(request.path):
            case "POST", ["messages"]:
                task = asyncio.create_task(session.serve(request, raw))
                session.in_flight.add(task)
                task.add_done_callback(session.in_flight.discard)
                return await task
            case ("POST", ["messages", "count_tokens"]) | ("GET", ["models", *_]):
                try:
                    return await in_one_piece(await session.model.look_up(request, raw))
                except BrokenConnectionError:
                    return await plain_error(502)
            case "POST", ["prompt", number] if number == str(session.script.prompt + 1):
                # The agent's adapter says that the user's next prompt begins.
                if session.script.prompt < len(session.record.prompts):
                    session.script.begin_prompt(int(number))
                    return web.Response()
            case "POST", ["state"]:
                return web.Response(text=session.state())
        asked = f"{request.method} {request.path}"
        if asked not in session.record.stray_paths:
            session.record.stray_paths.append(asked)
        return await plain_error(404)

    def session_of(self, request: web.Request) -> Session | None:
        key = request.headers.get("x-api-key", "")
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        return self.sessions.get(key) or self.sessions.get(bearer)


async def plain_error(status: int) -> web.Response:
    return await in_one_piece(error_response(ApiError(status)))


async def in_one_piece(response: Response) -> web.Response:
    body = b"".join([chunk async for chunk in response.chunks])
    return web.Response(status=response.status, headers=response.headers, body=body)


@asynccontextmanager
async def serving() -> AsyncIterator[Gateway]:
    gateway = Gateway()
    app = web.Application(client_max_size=2 * MAX_BYTES)
    app.router.add_route("*", "/{path:.*}", gateway.handle)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        gateway.port = runner.addresses[0][1]
        yield gateway
    finally:
        await runner.cleanup()

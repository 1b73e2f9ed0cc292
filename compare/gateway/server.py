"""The gateway's HTTP server. It binds loopback, and serves only the tokens of running trials."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiohttp import web

from compare.gateway import rules
from compare.gateway.delivery import UpstreamBrokeError
from compare.gateway.replies import ApiError, Response
from compare.gateway.session import Session


class Gateway:
    def __init__(self) -> None:
        self.sessions: dict[str, Session] = {}
        self.port = 0

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    async def handle(self, request: web.Request) -> web.StreamResponse:
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        session = self.sessions.get(request.headers.get("x-api-key", "")) or self.sessions.get(
            bearer
        )
        if not session:
            return await whole(ApiError(401).response())
        try:
            raw = await request.read()
        except web.HTTPRequestEntityTooLarge:
            raw = bytes(rules.MAX_BYTES + 1)
        except ConnectionError:
            return web.Response(status=400)
        match request.method, request.path.split("/")[1:]:
            case "POST", ["v1", "messages"]:
                task = asyncio.create_task(session.serve(request, raw))
                session.in_flight.add(task)
                task.add_done_callback(session.in_flight.discard)
                return await task
            case "POST", ["v1", "messages", "count_tokens"]:
                with suppress(UpstreamBrokeError):
                    return await whole(await session.model.count_tokens(request, raw))
                return await whole(ApiError(502).response())
            case "POST", ["prompt", number] if number in map(
                str, range(1, len(session.record.prompts) + 1)
            ):
                # Sent by the runner's worker, never by the agent.
                session.position.begin(int(number))
                return web.Response()
        return await whole(ApiError(404).response())


async def whole(response: Response) -> web.Response:
    body = b"".join([chunk async for chunk in response.chunks])
    return web.Response(status=response.status, headers=response.headers, body=body)


@asynccontextmanager
async def serving() -> AsyncIterator[Gateway]:
    gateway = Gateway()
    app = web.Application(client_max_size=2 * rules.MAX_BYTES)
    app.router.add_route("*", "/{path:.*}", gateway.handle)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        gateway.port = runner.addresses[0][1]
        yield gateway
    finally:
        await runner.cleanup()

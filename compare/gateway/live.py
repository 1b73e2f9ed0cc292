"""The live model: forward each request unchanged, within the run's cap."""

import asyncio

import aiohttp
from aiohttp import web

from compare import prices, tokens
from compare.errors import InputError
from compare.gateway.delivery import UpstreamBrokeError
from compare.gateway.model import Call
from compare.gateway.replies import Response
from compare.gateway.spending import Spending
from compare.gateway.upstream import Upstream
from compare.record import Exchange


class LiveModel:
    """Serves every trial of a run. `fatal` gets the error that ends the run, if one comes."""

    def __init__(self, upstream: Upstream, spending: Spending, model: str) -> None:
        self.upstream, self.spending, self.model = upstream, spending, model
        self.http = aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=8),
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        self.fatal: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()
        self.reached = self.answered = False

    def admit(self, call: Call) -> None:
        # The API cannot know of a window that the scenario has narrowed.
        if call.session.record.limits["context_window"] < prices.context_window(self.model):
            call.session.check_window(call.exchange.body)

    async def respond(self, call: Call, broken: bool) -> Response:
        self.spending.check(str(call.exchange.body.get("model", self.model)))
        call.forwarded = True
        try:
            response = await self.upstream.send(self.http, call.request, call.raw)
        except UpstreamBrokeError as error:
            unsent = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, ValueError)
            if isinstance(error.__cause__, (*unsent, aiohttp.ClientHttpProxyError)):
                call.forwarded = False
                if not self.reached:
                    self.stop(InputError(f"Cannot reach {self.upstream.host}: {error}"))
            raise
        self.reached = True
        return response

    def settle(self, call: Call) -> None:
        exchange = call.exchange
        if not call.forwarded:
            return
        model = str(exchange.body.get("model", self.model))
        self.answered |= exchange.status == 200
        self.check_access(exchange, model)
        usage, cost = exchange.usage, exchange.cost_usd
        if not tokens.total(tokens.billed(usage)) and exchange.status in (200, None):
            # The API may have billed what it never reported. The cap assumes that it did.
            exchange.usage_known = False
            usage = {"input_tokens": call.session.ruler.size(exchange.body)}
            cost = prices.cost(model, usage)
        if usage:
            try:
                self.spending.add(cost or 0, tokens.total(tokens.billed(usage)))
            except OSError as error:
                self.stop(error)

    def check_access(self, exchange: Exchange, model: str) -> None:
        """No agent can mend these, and every other trial would meet them too."""
        said = f"({exchange.status}: {exchange.message})"
        host, first = self.upstream.host, not self.answered
        if exchange.status == 401 or (first and exchange.status == 403):
            self.stop(InputError(f"{host} rejected the key {said}."))
        elif exchange.status == 402 or "credit balance is too low" in exchange.message:
            self.stop(InputError(f"{host} has no credit for this key {said}."))
        elif first and exchange.status == 404 and model == self.model:
            self.stop(InputError(f"{host} does not know the model '{model}' {said}."))

    def stop(self, error: Exception) -> None:
        if not self.fatal.done():
            self.fatal.set_result(error)

    async def count_tokens(self, request: web.Request, raw: bytes) -> Response:
        return await self.upstream.send(self.http, request, raw)

"""The live model: forward each request unchanged, within the run's cap."""

import asyncio
import re

import aiohttp
from aiohttp import web

from compare import prices, tokens
from compare.errors import InputError
from compare.gateway import ceiling
from compare.gateway.model import Call, Halt
from compare.gateway.replies import ApiError, Response
from compare.gateway.spending import Amount, Spending
from compare.gateway.upstream import RedirectError, UnreachableError, Upstream
from compare.record import Exchange
from compare.wire import Json

ACCOUNT_TROUBLE = re.compile(
    r"usage limits?|spend.limit|credit balance|billing_error|anthropic-workspace-id"
    r"|(organization|workspace|account|key) (has been|is) (disabled|archived|suspended)",
    re.IGNORECASE,
)
# No status, a success, or a proxy that gave up waiting: the model may have worked.
MAY_BE_BILLED = (None, 200, 502, 504, 524)
CONNECTION_ATTEMPTS = 3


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
        self.answered = False
        self.attempts_left = 1  # Once the API has been reached, it gets more.

    def admit(self, call: Call) -> None:
        # The API cannot know of a window that the scenario has narrowed.
        if call.session.record.limits["context_window"] < prices.context_window(self.model):
            call.session.check_window(call.exchange.body)

    async def respond(self, call: Call, broken: bool) -> Response:
        model = self.model_of(call.exchange)
        bills = (tokens.billed(past.usage) for past in call.session.record.exchanges)
        most = ceiling.usage(call.exchange.body, len(call.raw), max(map(tokens.total, bills)))
        await self.spending.reserve(model, amount(model, most), lambda: call.is_awaited)
        call.reserved = most
        if self.fatal.done():
            self.release(call, Amount())
            raise Halt("error", "api_access", str(self.fatal.result()))
        try:
            response = await self.upstream.send(self.http, call.request, call.raw)
        except UnreachableError as error:
            self.release(call, Amount())
            self.attempts_left -= 1
            if self.attempts_left <= 0:
                raise self.stop(call, f"Cannot reach {self.upstream.host}: {error}.") from None
            raise
        except RedirectError as error:
            self.release(call, Amount())
            raise self.stop(call, str(error)) from None
        self.attempts_left = CONNECTION_ATTEMPTS
        call.upstream_status = response.status
        return response

    def settle(self, call: Call, usage_is_final: bool) -> None:
        if call.reserved is None:
            return
        exchange = call.exchange
        self.answered |= call.upstream_status == 200
        if exchange.origin == "model" and (trouble := self.access_trouble(exchange)):
            self.stop(
                call, f"{self.upstream.host} {trouble} ({exchange.status}: {exchange.message})."
            )
        usage: Json = {}
        never_served = self.fatal.done() and not self.answered
        if call.upstream_status in MAY_BE_BILLED and not never_served:
            usage = usage_to_charge(exchange.usage, usage_is_final, call.reserved)
            exchange.usage_known = usage is exchange.usage
        self.release(call, amount(self.model_of(exchange), usage))

    def release(self, call: Call, charged: Amount) -> None:
        reserved = amount(self.model_of(call.exchange), call.reserved or {})
        call.reserved = None
        try:
            self.spending.settle(reserved, charged)
        except OSError as error:
            self.end_run(error)

    def access_trouble(self, exchange: Exchange) -> str | None:
        """No agent can mend these, and every other trial would meet them too."""
        if exchange.status in (401, 403, 407):
            return "rejected the key"
        if exchange.status == 402 or ACCOUNT_TROUBLE.search(str(exchange.error)):
            return "will not serve this account"
        if exchange.status == 404 and not self.answered and self.model_of(exchange) == self.model:
            return f"does not know the model '{self.model}'"
        return None

    def model_of(self, exchange: Exchange) -> str:
        return str(exchange.body.get("model", self.model))

    def stop(self, call: Call, why: str) -> Halt:
        """End the run, and void the trial that met the trouble."""
        halt = Halt("error", "api_access", why)
        call.session.halt(halt)
        kept = " Finished trials are kept: add --resume to run the rest." if self.answered else ""
        self.end_run(InputError(why + kept))
        return halt

    def end_run(self, error: Exception) -> None:
        if not self.fatal.done():
            self.fatal.set_result(error)

    async def count_tokens(self, request: web.Request, raw: bytes) -> Response:
        try:
            return await self.upstream.send(self.http, request, raw)
        except RedirectError as error:
            self.end_run(error)
            return ApiError(502).response()


def amount(model: str, usage: Json) -> Amount:
    return Amount(prices.cost(model, usage) or 0, tokens.total(tokens.billed(usage)))


def usage_to_charge(reported: Json | None, is_final: bool, most: Json) -> Json:
    """The API may have billed what it never reported, so for that part we charge the most."""
    counts = tokens.billed(reported)
    if reported is None or not tokens.prompt_size(counts):
        return most
    if not is_final or not counts["output"]:
        return reported | {"output_tokens": most["output_tokens"]}
    return reported

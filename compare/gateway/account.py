"""What all trials of a live run share: the connection, the cap, and trouble that ends the run."""

import asyncio
import re

import aiohttp
from aiohttp import web

from compare.errors import InputError
from compare.gateway.halt import HaltError
from compare.gateway.response import Response
from compare.gateway.spending import Spending
from compare.gateway.upstream import RedirectError, UnreachableError, Upstream
from compare.store.exchange import Exchange

# The values of `error.details.error_code` that are about the account, and not about the request.
ACCOUNT_CODES = re.compile(
    r"(cmek|organization|parent_organization|workspace|linked|claude_code|storage|sandbox)_.*"
    r"|.*spend_limit_reached|inference_geo_required"
)
# For the errors that have no code.
ACCOUNT_WORDS = re.compile(
    r"usage limits?|spend.limit|credit balance|billing_error|anthropic-workspace-id|data.retention"
    r"|(organization|workspace|account|key) (has been|is) (disabled|archived|suspended)",
    re.IGNORECASE,
)
CONNECTION_ATTEMPTS = 3


class Account:
    def __init__(self, upstream: Upstream, spending: Spending, model: str) -> None:
        self.upstream = upstream
        self.spending = spending
        self.model = model
        self.http = aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=8),
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        # Gets the error that ends the run, if one comes.
        self.fatal: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()
        self.was_served = False
        self.attempts_left = 1  # Once the API has been reached, it gets more.

    async def send(self, request: web.Request, raw: bytes) -> Response:
        """If this raises UnreachableError or HaltError, the API did no work."""
        if self.fatal.done():
            raise HaltError("error", "api_access", str(self.fatal.result()))
        try:
            response = await self.upstream.send(self.http, request, raw)
        except UnreachableError as error:
            self.attempts_left -= 1
            if self.attempts_left <= 0:
                raise self.give_up(f"Cannot reach {self.upstream.host}: {error}.") from None
            raise
        except RedirectError as error:
            raise self.give_up(str(error)) from None
        self.attempts_left = CONNECTION_ATTEMPTS
        self.was_served |= response.status == 200
        return response

    def check_access(self, exchange: Exchange) -> None:
        """No agent can mend these errors, and every other trial would meet them too."""
        is_our_model = exchange.request.model == self.model
        if exchange.status in (401, 403, 407):
            trouble = "rejected the key"
        elif is_account_trouble(exchange):
            trouble = "will not serve this account"
        elif exchange.status == 404 and is_our_model and not self.was_served:
            trouble = f"does not know the model '{self.model}'"
        else:
            return
        raise self.give_up(
            f"{self.upstream.host} {trouble} ({exchange.status}: {exchange.message})."
        )

    def give_up(self, why: str) -> HaltError:
        """End the run. Returns the error that voids the trial that met the trouble."""
        kept = " Finished trials are kept: add --resume to run the rest." if self.was_served else ""
        self.end_run(InputError(why + kept))
        return HaltError("error", "api_access", why)

    def end_run(self, error: Exception) -> None:
        if not self.fatal.done():
            self.fatal.set_result(error)


def is_account_trouble(exchange: Exchange) -> bool:
    if exchange.status == 402:
        return True
    if exchange.error_code:
        return ACCOUNT_CODES.fullmatch(exchange.error_code) is not None
    return ACCOUNT_WORDS.search(str(exchange.error)) is not None

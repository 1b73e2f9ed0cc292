"""The live model: forward each of a trial's requests unchanged, within the run's cap."""

from dataclasses import dataclass

from aiohttp import web

from compare.api import ceiling, prices, rules
from compare.api.errors import ApiError
from compare.api.raw import Json
from compare.api.usage import tokens_in
from compare.gateway.account import Account
from compare.gateway.halt import HaltError
from compare.gateway.model import Incoming
from compare.gateway.response import Response, error_response
from compare.gateway.upstream import UnreachableError
from compare.store.ledger import Amount
from compare.store.record import Record

# A success, or a proxy that gave up waiting while the model may have gone on working.
BILLED_STATUSES = (200, 502, 504, 524)


@dataclass
class Reservation:
    model: str
    usage: Json  # The most that the request can use.
    may_be_billed: bool = True


class LiveModel:
    def __init__(self, record: Record, account: Account, window: int | None) -> None:
        self.window = window
        self.record = record
        self.account = account
        self.reservations: dict[int, Reservation] = {}  # By the request's number.

    def admit(self, incoming: Incoming) -> None:
        # The API cannot know of a window that the scenario has narrowed.
        request = incoming.exchange.request
        if self.window and self.window < request.facts.window:
            rules.check_window(request, self.window)

    async def respond(self, incoming: Incoming, will_be_cut: bool) -> Response:
        exchange = incoming.exchange
        model = exchange.request.model or self.account.model
        longest = max(past.tokens.total for past in self.record.exchanges)
        most = ceiling.most_usage(exchange.body, len(incoming.raw), longest)
        await self.account.spending.reserve(model, amount(model, most), incoming.connection)
        reservation = self.reservations[exchange.n] = Reservation(model, most)
        try:
            response = await self.account.send(incoming.connection.request, incoming.raw)
        except (UnreachableError, HaltError):
            reservation.may_be_billed = False
            raise
        reservation.may_be_billed = response.status in BILLED_STATUSES
        return response

    def settle(self, incoming: Incoming, usage_is_final: bool) -> None:
        exchange = incoming.exchange
        reservation = self.reservations.pop(exchange.n, None)
        if reservation is None:
            return
        # If the key was refused from the start, requests that were still in flight are too.
        key_is_useless = self.account.fatal.done() and not self.account.was_served
        charged: Json = {}
        if reservation.may_be_billed and not key_is_useless:
            charged = ceiling.usage_to_charge(exchange.usage, usage_is_final, reservation.usage)
            exchange.usage_known = charged == exchange.usage
        try:
            model = reservation.model
            self.account.spending.settle(amount(model, reservation.usage), amount(model, charged))
        except OSError as error:
            self.account.end_run(error)
        if exchange.origin == "model":
            self.account.check_access(exchange)

    async def look_up(self, request: web.Request, raw: bytes) -> Response:
        try:
            return await self.account.send(request, raw)
        except HaltError as error:
            return error_response(ApiError(400, str(error)))


def amount(model: str, usage: Json) -> Amount:
    return Amount(prices.cost(model, usage) or 0, tokens_in(usage).total)

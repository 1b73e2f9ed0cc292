"""The live model: forward each of a trial's requests unchanged, within the run's cap."""

from dataclasses import dataclass

from aiohttp import web

from compare.api import ceiling, compaction, prices, rules, terms
from compare.api.errors import ApiError
from compare.api.raw import Json
from compare.api.usage import billed_parts, tokens_in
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
    body: Json
    usage: Json  # The most that the request can use,
    amount: Amount  # and what that comes to.
    may_be_billed: bool = True


class LiveModel:
    def __init__(self, record: Record, account: Account, window: int | None) -> None:
        self.window = window
        self.record = record
        self.account = account
        self.reservations: dict[int, Reservation] = {}  # By the request's number.

    def admit(self, incoming: Incoming) -> None:
        """The API cannot know of a window that the scenario has narrowed, so we apply that.

        An agent that has the API shorten its history would then be refused unfairly, and is spared.
        """
        request = incoming.exchange.request
        is_spared = request.options.compaction or compaction.clears_history(incoming.exchange.body)
        if self.window and self.window < request.facts.window and not is_spared:
            rules.check_window(request, self.window)

    async def respond(self, incoming: Incoming, will_be_cut: bool) -> Response:
        exchange = incoming.exchange
        body = exchange.body | {"model": exchange.request.model or self.account.model}
        try:
            most = ceiling.most_usage(body, len(incoming.raw), self.past())
        except ceiling.NoCeilingError as error:
            why = f"Its next request was not sent, since --max-cost could not hold it: {error}."
            raise HaltError("skipped", "spending_cap", why) from None
        models = [part["model"] for part in billed_parts(most)]
        reservation = Reservation(body, most, amount(most, body))
        await self.account.spending.reserve(models, reservation.amount, incoming.connection)
        self.reservations[exchange.n] = reservation
        try:
            response = await self.account.send(incoming.connection.request, incoming.raw)
        except (UnreachableError, HaltError):
            reservation.may_be_billed = False
            raise
        reservation.may_be_billed = response.status in BILLED_STATUSES
        return response

    def past(self) -> ceiling.Past:
        past = ceiling.Past(longest=max(e.tokens.total for e in self.record.exchanges))
        for exchange in (e for e in self.record.exchanges if e.usage_known):
            for block in exchange.response.thinking:
                past.thinking[str(block.signature)] = exchange.tokens.output
        return past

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
        body = reservation.body
        reserved, spent = reservation.amount, amount(charged, body)
        if charged and prices.cost(body["model"], charged) is None:  # A part has no price.
            spent = Amount(max(spent.dollars, reserved.dollars), spent.tokens)
        try:
            self.account.spending.settle(reserved, spent)
        except OSError as error:
            self.account.end_run(error)
        if exchange.origin == "model":
            self.account.check_access(exchange)

    async def look_up(self, request: web.Request, raw: bytes) -> Response:
        try:
            return await self.account.send(request, raw)
        except HaltError as error:
            return error_response(ApiError(400, str(error)))


def amount(usage: Json, body: Json) -> Amount:
    """The dollars are those of the parts that have a price."""
    parts = billed_parts(terms.with_terms(usage, body))
    dollars = sum(prices.cost(body["model"], part) or 0 for part in parts)
    return Amount(dollars, tokens_in(usage).total)

"""What the gateway asks of a trial's model, scripted or live."""

from dataclasses import dataclass
from typing import Protocol

from aiohttp import web

from compare.api.errors import ApiError
from compare.gateway.connection import Connection
from compare.gateway.response import Response
from compare.store.exchange import Exchange


@dataclass
class Incoming:
    """One request on its way through the gateway."""

    exchange: Exchange
    connection: Connection
    raw: bytes
    parse_error: ApiError | None


class Model(Protocol):
    def admit(self, incoming: Incoming) -> None:
        """Before any fault strikes: raise ApiError or HaltError if it cannot be served."""

    async def respond(self, incoming: Incoming, will_be_cut: bool) -> Response: ...

    def settle(self, incoming: Incoming, usage_is_final: bool) -> None:
        """The exchange is over, and its usage is in the record. May raise HaltError."""

    async def look_up(self, request: web.Request, raw: bytes) -> Response:
        """For the free endpoints: /v1/messages/count_tokens and /v1/models."""

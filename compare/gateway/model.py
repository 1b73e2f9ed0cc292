"""What the gateway asks of a model, scripted or live."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from aiohttp import web

from compare.gateway.replies import ApiError, Response
from compare.patterns import SlowPatternError
from compare.record import Exchange
from compare.wire import Json

if TYPE_CHECKING:
    from compare.gateway.session import Session


class Halt(Exception):
    """The workbench ends the trial, through no fault of the agent's."""

    def __init__(self, outcome: str, reason: str, detail: str) -> None:
        super().__init__(outcome, reason, detail)

    @classmethod
    def of(cls, error: Exception, part: str) -> "Halt":
        """What any exception means for a trial. `part` is where an unforeseen one came from."""
        if isinstance(error, Halt):
            return error
        if isinstance(error, SlowPatternError):
            return cls("error", "slow_pattern", str(error))
        return cls("error", part, f"The {part} failed: {error!r}")


@dataclass
class Call:
    """One request on its way through the gateway."""

    session: "Session"
    exchange: Exchange
    request: web.Request
    raw: bytes
    unreadable: ApiError | None
    prefixes: list[bytes] = field(default_factory=list)
    gave_up: bool = False
    reserved: Json | None = None  # The usage that the cap holds for it, while it is in flight.
    upstream_status: int | None = None

    @property
    def is_awaited(self) -> bool:
        """Whether the agent is still on the line."""
        transport = self.request.transport
        return transport is not None and not transport.is_closing()


class Model(Protocol):
    def admit(self, call: Call) -> None:
        """Before any fault strikes: raise ApiError or Halt if the request cannot be served."""

    async def respond(self, call: Call, broken: bool) -> Response:
        """`broken` says that a fault is about to cut this reply."""

    def settle(self, call: Call, usage_is_final: bool) -> None:
        """The exchange is over, and its usage is in the record."""

    async def count_tokens(self, request: web.Request, raw: bytes) -> Response: ...

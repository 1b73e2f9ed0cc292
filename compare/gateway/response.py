"""What a model answers with, before it is delivered to the agent."""

from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass, field

from compare.api import encode
from compare.api.errors import REQUEST_ID, ApiError
from compare.api.raw import Json

JSON, EVENTS = "application/json", "text/event-stream"


class BrokenConnectionError(Exception):
    """The live API's connection ended early. The agent's then does too."""


@dataclass
class Response:
    status: int
    chunks: AsyncIterator[bytes]  # Of a stream, each is one whole event.
    headers: dict[str, str] = field(
        default_factory=lambda: {"content-type": JSON, "request-id": REQUEST_ID}
    )
    is_instant: bool = False  # Send a stream in one write, with no gaps of our own making.

    @property
    def streams(self) -> bool:
        return self.headers.get("content-type", "").startswith(EVENTS)


async def chunks_of(parts: Iterable[bytes]) -> AsyncIterator[bytes]:
    for part in parts:
        yield part


def json_response(body: Json, status: int = 200) -> Response:
    return Response(status, chunks_of([encode.as_json(body)]))


def error_response(error: ApiError) -> Response:
    response = json_response(error.body, error.status)
    if not error.may_pass:
        response.headers["x-should-retry"] = "false"
    return response


def reply_response(reply: Json, streams: bool, resumed: Json | None = None) -> Response:
    if streams:
        events = chunks_of(encode.as_stream(reply, resumed))
        headers = {"content-type": f"{EVENTS}; charset=utf-8", "request-id": REQUEST_ID}
        return Response(200, events, headers, is_instant=True)
    return Response(200, chunks_of([encode.as_body(reply)]))

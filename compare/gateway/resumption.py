"""Resuming a cut or paused turn, as the `anthropic` package's types describe it.

With `resumption` enabled, such a reply leaves out the block that was cut, and brings a token. Given
that token and the whole blocks, the API sends the cut block again from its start, and goes on.
"""

from typing import NamedTuple, NoReturn

from compare.api import encode, server_tools
from compare.api.errors import ApiError
from compare.api.messages import Request
from compare.api.raw import Json
from compare.gateway.reply import Reply

RESUMABLE = ("max_tokens", "pause_turn")


class Stopped(NamedTuple):
    prompt: list[bytes]  # What the request that resumes it must hold.
    cut_block: Json | None


class Resumer:
    def __init__(self) -> None:
        self.by_token: dict[str, Stopped] = {}

    def stop_details(self, reply: Reply) -> Json | None:
        """Issue a token for the reply, if it can be resumed."""
        if not reply.request.options.resumes or reply.stop not in RESUMABLE:
            return None
        cut_block = encode.cut_block(reply.content, reply.stop)
        whole = [block for block in reply.content if block is not cut_block]
        body, token = reply.exchange.body, f"resume_scripted_{reply.exchange.n:04d}"
        messages = [*body["messages"], {"role": "assistant", "content": whole}]
        expected = reply.record.decoder.request(body | {"messages": messages})
        self.by_token[token] = Stopped(expected.digests, cut_block)
        return {"type": reply.stop, "resumption": {"type": "available", "token": token}}

    def check(self, request: Request) -> None:
        token = request.options.resume_token
        if token is None:
            if request.options.resumes and server_tools.open_call(request.messages[-1]):
                refuse("token_required", "With `resumption`, only a token continues a paused turn.")
        elif token not in self.by_token:
            refuse("token_invalid", "resumption.token: The token is not valid.")
        elif request.digests != self.by_token[token].prompt:
            refuse("request_changed", "messages: The request differs from the one that stopped.")

    def cut_block(self, request: Request) -> Json | None:
        token = request.options.resume_token
        return self.by_token[token].cut_block if token else None


def refuse(code: str, message: str) -> NoReturn:
    raise ApiError(400, message, details={"error_code": f"resumption_{code}"})

"""The live API: where it is, the key for it, and the connection. Only this file holds the key."""

import os
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from aiohttp import web

from compare.errors import InputError
from compare.gateway.delivery import UpstreamBrokeError
from compare.gateway.replies import EVENTS, Response

# These belong to one connection, or to the key that the agent was given.
HOP_BY_HOP = {
    *("host", "connection", "keep-alive", "content-length", "transfer-encoding", "upgrade", "te"),
    *("accept-encoding", "content-encoding", "expect", "set-cookie"),
    *("authorization", "proxy-authorization", "x-api-key"),
}
EVENT_END = re.compile(rb"\r?\n\r?\n")
SHORTEST_SECRET = 8  # A stand-in such as "test" is an ordinary word, and is left alone.


@dataclass
class Upstream:
    url: str = field(repr=False)
    auth: dict[str, str] = field(repr=False)
    secrets: list[str] = field(repr=False)

    @classmethod
    def from_environment(cls) -> "Upstream":
        key, token = (os.getenv(f"ANTHROPIC_{n}", "").strip() for n in ("API_KEY", "AUTH_TOKEN"))
        if not key and not token:
            raise InputError("--live needs a key: set ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN.")
        if not re.fullmatch(r"[!-~]*", key + token):
            raise InputError("The key holds a space or a character that is not ASCII.")
        url = os.getenv("ANTHROPIC_BASE_URL", "").strip().rstrip("/") or "https://api.anthropic.com"
        if not re.match(r"https?://[^/]", url):
            raise InputError("ANTHROPIC_BASE_URL must start with http:// or https://.")
        auth = {"x-api-key": key, "authorization": token and f"Bearer {token}"}
        hidden = (key, token, urlsplit(url).password or "")
        secrets = [secret for secret in hidden if len(secret) >= SHORTEST_SECRET]
        return cls(url, {name: value for name, value in auth.items() if value}, secrets)

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]

    def hide(self, text: str) -> str:
        for secret in self.secrets:
            text = text.replace(secret, "[key]")
        return text

    def hide_bytes(self, data: bytes) -> bytes:
        return self.hide(data.decode("latin-1")).encode("latin-1")

    async def send(self, http: aiohttp.ClientSession, request: web.Request, raw: bytes) -> Response:
        """One attempt, never repeated, and no redirect is followed with the key."""
        headers = [(k, v) for k, v in request.headers.items() if k.lower() not in HOP_BY_HOP]
        proxies = {} if proxy_bypass(self.host) else getproxies()
        proxy = proxies.get(urlsplit(self.url).scheme) or proxies.get("all")
        try:
            answer = await http.post(
                self.url + request.path_qs,
                data=raw,
                headers=[*headers, *self.auth.items()],
                proxy=proxy if not proxy or "://" in proxy else f"http://{proxy}",
                allow_redirects=False,
            )
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise UpstreamBrokeError(self.hide(str(error) or type(error).__name__)) from error
        passed = {k.lower(): self.hide(v) for k, v in answer.headers.items()}
        passed = {name: value for name, value in passed.items() if name not in HOP_BY_HOP}
        return Response(answer.status, self.chunks(answer), passed)

    async def chunks(self, answer: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
        """Each event as soon as it is whole, or else the body in one piece."""
        held, broke = bytearray(), False
        try:
            async for data in answer.content.iter_any():
                held += data
                while answer.content_type == EVENTS and (end := EVENT_END.search(held)):
                    event = bytes(held[: end.end()])
                    del held[: len(event)]
                    yield self.hide_bytes(event)
        except (aiohttp.ClientError, OSError):
            broke = True
        finally:
            answer.release()
        if held:
            yield self.hide_bytes(bytes(held))
        if broke:
            raise UpstreamBrokeError("The connection broke.")

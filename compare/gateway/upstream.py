"""The live API: where it is, the key for it, and the connection. Only this file holds the key."""

import os
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from urllib.parse import urlsplit
from urllib.request import getproxies, getproxies_environment, proxy_bypass

import aiohttp
from aiohttp import web

from compare.api.parse import endpoint
from compare.api.redaction import Secrets
from compare.errors import InputError
from compare.gateway.response import EVENTS, BrokenConnectionError, Response

# These belong to one connection, or to the key that the agent was given.
HOP_BY_HOP = {
    *("host", "connection", "keep-alive", "content-length", "transfer-encoding", "upgrade", "te"),
    *("accept-encoding", "content-encoding", "expect", "set-cookie"),
    *("authorization", "proxy-authorization", "x-api-key"),
}
EVENT_END = re.compile(rb"\r?\n\r?\n")
SECRET_HEADER = re.compile(r"auth|key|token|secret|cookie|password")
LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")


class UnreachableError(BrokenConnectionError):
    """No connection was made, so nothing was sent."""


class RedirectError(InputError):
    """An agent that followed it would go around the gateway, the record and the cap."""


@dataclass
class Upstream:
    url: str = field(repr=False)
    headers: dict[str, str] = field(repr=False)  # Added to every request.
    secrets: Secrets

    @classmethod
    def from_environment(cls) -> "Upstream":
        key, token = setting("API_KEY"), setting("AUTH_TOKEN")
        if not key and not token:
            raise InputError("--live needs a key: set ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN.")
        if not re.fullmatch(r"[!-~]*", key + token):
            raise InputError("The key holds a space or a character that is not ASCII.")
        url = setting("BASE_URL").rstrip("/") or "https://api.anthropic.com"
        if not re.match(r"https?://[^/]", url):
            raise InputError("ANTHROPIC_BASE_URL must start with http:// or https://.")

        headers = {
            "x-api-key": key,
            "authorization": token and f"Bearer {token}",
            "anthropic-workspace-id": setting("WORKSPACE_ID"),
            **custom_headers(),
        }
        headers = {name: value for name, value in headers.items() if value}
        # In "Bearer abc", the secret is the last word.
        secrets = [
            value.split()[-1] for name, value in headers.items() if SECRET_HEADER.search(name)
        ]
        return cls(url, headers, Secrets([key, token, *secrets, urlsplit(url).password or ""]))

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]

    def proxy(self) -> str | None:
        """The user's proxy. One that only the system's settings name is not for loopback."""
        address = urlsplit(self.url)
        if proxy_bypass(self.host):
            return None
        is_local = LOOPBACK.fullmatch(address.hostname or "")
        proxies = getproxies_environment() if is_local else getproxies()
        proxy = proxies.get(address.scheme) or proxies.get("all")
        return f"http://{proxy}" if proxy and "://" not in proxy else proxy

    def url_for(self, request: web.Request) -> str:
        query = f"?{request.query_string}" if request.query_string else ""
        return f"{self.url}/v1/{'/'.join(endpoint(request.path))}{query}"

    def headers_for(self, request: web.Request) -> list[tuple[str, str]]:
        """The agent's headers and the user's. The user's win, but beta features add up."""
        replaced = HOP_BY_HOP | (self.headers.keys() - {"anthropic-beta"})
        own = [
            (name, value) for name, value in request.headers.items() if name.lower() not in replaced
        ]
        return [*own, *self.headers.items()]

    async def send(self, http: aiohttp.ClientSession, request: web.Request, raw: bytes) -> Response:
        """One attempt, never repeated."""
        try:
            answer = await http.request(
                request.method,
                self.url_for(request),
                data=raw or None,
                headers=self.headers_for(request),
                proxy=self.proxy(),
                allow_redirects=False,
            )
        except (
            aiohttp.ClientConnectorError,
            aiohttp.ConnectionTimeoutError,
            aiohttp.ClientHttpProxyError,
            ValueError,
        ) as error:
            raise UnreachableError(self.describe(error)) from None
        except (aiohttp.ClientError, OSError) as error:
            raise BrokenConnectionError(self.describe(error)) from None

        headers = {name.lower(): self.secrets.hide(value) for name, value in answer.headers.items()}
        if 300 <= answer.status < 400:
            answer.release()
            raise RedirectError(
                f"{self.host} redirects to {headers.get('location', 'another address')} "
                f"({answer.status}). If you trust it, set ANTHROPIC_BASE_URL to that API."
            )
        passed = {name: value for name, value in headers.items() if name not in HOP_BY_HOP}
        if answer.content_type == EVENTS:
            return Response(answer.status, self.secrets.hide_stream(parts(answer)), passed)
        return Response(
            answer.status, (self.secrets.hide_body(b) async for b in parts(answer)), passed
        )

    def describe(self, error: Exception) -> str:
        return self.secrets.hide(str(error) or type(error).__name__)


def setting(name: str) -> str:
    return os.getenv(f"ANTHROPIC_{name}", "").strip()


def custom_headers() -> dict[str, str]:
    """As Anthropic's clients read them: one `Name: value` on each line."""
    headers = {}
    for line in filter(str.strip, setting("CUSTOM_HEADERS").splitlines()):
        found = re.fullmatch(r"\s*([\w-]+)\s*:\s*(.*?)\s*", line)
        if not found:
            raise InputError("Each line of ANTHROPIC_CUSTOM_HEADERS must be `Name: value`.")
        headers[found[1].lower()] = found[2]
    return headers


async def parts(answer: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
    """Each event as soon as it is whole, or else the body in one piece."""
    held, broke = bytearray(), False
    try:
        async for data in answer.content.iter_any():
            held += data
            while answer.content_type == EVENTS and (end := EVENT_END.search(held)):
                event = bytes(held[: end.end()])
                del held[: len(event)]
                yield event
    except (aiohttp.ClientError, OSError):
        broke = True
    finally:
        answer.release()
    if held:
        yield bytes(held)
    if broke:
        raise BrokenConnectionError("The connection broke.")

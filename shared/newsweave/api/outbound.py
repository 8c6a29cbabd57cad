"""Requests to other people's servers, bounded in size and time."""

import asyncio
import re
import socket
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import Annotated

import httpx2
from pydantic import Field

from newsweave.schemas.fields import MAX_URL

MAX_REDIRECTS = 5
# Other IPv6 ranges can stand for an IPv4 address, which may be private.
_PLAIN_IPV6 = IPv6Network("2000::/3")
_CODE = re.compile(r"(?=[A-Za-z]*\d)[A-Za-z0-9]{16,}|[0-9a-f]{8}(?:-[0-9a-f]{4,12}){4}")


class FetchFailed(Exception):
    """The message says why, and holds no part of the URL."""


@dataclass(frozen=True)
class Answer:
    response: httpx2.Response
    body: bytes

    def retry_after(self, now: float) -> float:
        """Seconds for which the server asks to be left alone."""
        asked = self.response.headers.get("retry-after", "0")
        try:
            return float(
                int(asked[:9]) if asked.isdigit() else parsedate_to_datetime(asked).timestamp() - now
            )
        except (ValueError, OverflowError):
            return 0

    def __str__(self) -> str:
        status = self.response.status_code
        return f"the server answered {status} {httpx2.codes.get_reason_phrase(status)}".strip()


_WEB_ADDRESS = r"^https?://[A-Za-z0-9._~%:@!$&*+,;=-]+([/?#][^\x00-\x20]*)?$"
WebAddress = Annotated[
    str, Field(max_length=MAX_URL, pattern=_WEB_ADDRESS, examples=["https://news.example/feed"])
]


def without_secrets(url: str) -> str:
    """For logs and pages: the password, the query and a long code in the path may be a key."""
    page, has_query, _ = url.partition("?")
    site = re.match(r"[^/]*(?://[^/]*)?", page)
    page = _CODE.sub(lambda part: part[0] if site and part.start() < site.end() else "…", page)
    return re.sub(r"(?<=://)[^/]*@", "", page) + ("?…" if has_query else "")


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address) and (address not in _PLAIN_IPV6 or address.sixtofour):
        return False
    return address.is_global and not address.is_multicast


class _PublicOnly(httpx2.AsyncHTTPTransport):
    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        host = request.url.raw_host.decode()
        addresses = [ip_address(each) for each in await asyncio.to_thread(resolve, host)]
        if not all(map(_is_public, addresses)):
            raise FetchFailed("the address is private (the allow_private_urls setting)")
        # Connecting to the address that was checked leaves the name no chance to change its answer.
        pinned = request.url.copy_with(host=str(min(addresses, key=lambda address: address.version)))
        extensions = {**request.extensions, "sni_hostname": host}
        return await super().handle_async_request(
            httpx2.Request(
                request.method, pinned, headers=request.headers, stream=request.stream, extensions=extensions
            )
        )


def fetch(
    url: str,
    headers: dict[str, str],
    *,
    allow_private: bool,
    seconds: float,
    max_bytes: int = 0,
    post: bytes | None = None,
    any_body: bool = False,
) -> Answer:
    """A GET follows redirects and reads a successful body; a POST does neither. Raises `FetchFailed`.

    With `any_body`, the body is read whatever the method and the status.
    """

    async def exchange() -> Answer:
        transport = None if allow_private else _PublicOnly(limits=httpx2.Limits(max_keepalive_connections=0))
        async with asyncio.timeout(seconds), httpx2.AsyncClient(transport=transport, timeout=None) as client:
            method = "GET" if post is None else "POST"
            request = client.build_request(
                method, url, headers={"User-Agent": "Newsweave"} | headers, content=post
            )
            # The client's own way of following would read a redirect's body without limit.
            for _ in range(MAX_REDIRECTS + 1):
                response = await client.send(request, stream=True)
                try:
                    if post is not None or response.next_request is None:
                        wanted = any_body or (post is None and response.is_success)
                        return Answer(response, await _body(response, max_bytes) if wanted else b"")
                finally:
                    await response.aclose()
                request = response.next_request
        raise FetchFailed(f"more than {MAX_REDIRECTS} redirects")

    try:
        return asyncio.run(exchange())
    except TimeoutError:
        raise FetchFailed(f"no complete answer in {seconds:g} s") from None
    except (httpx2.InvalidURL, httpx2.UnsupportedProtocol, ValueError, OverflowError, ExceptionGroup):
        raise FetchFailed("not a usable http or https address") from None
    except (httpx2.HTTPError, OSError) as error:
        raise FetchFailed(f"cannot be reached: {str(error) or type(error).__name__}") from None


async def _body(response: httpx2.Response, max_bytes: int) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > max_bytes:
            raise FetchFailed(f"larger than {max_bytes} bytes")
    return bytes(body)

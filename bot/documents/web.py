"""Fetches a member's link without letting it reach the operator's own network.

The check is made on each socket about to be dialled. So it covers redirects, and a name cannot resolve to
one address for the check and to another for the request. aiohttp loads on first use, since the parsing
process imports this package too.
"""

import asyncio
import socket
from collections.abc import Callable
from ipaddress import ip_address
from typing import TYPE_CHECKING

from bot.documents.addresses import Address, is_public
from bot.documents.files import read_content
from bot.documents.results import MAX_FILE_BYTES, Document, Picture, Unreadable

if TYPE_CHECKING:
    import aiohttp

FETCH_SECONDS = 15.0
MAX_REDIRECTS = 5
_CHUNK_BYTES = 65_536
# Wikipedia and others refuse a client that gives only its library's name.
_HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; Circle chat bot)"}


async def read_link(
    url: str, *, may_dial: Callable[[Address, int], bool] = is_public, seconds: float = FETCH_SECONDS
) -> Document | Picture:
    """Reads the page or file at a link, or raises `Unreadable`."""
    import aiohttp

    gate = _Gate(may_dial)
    try:
        async with asyncio.timeout(seconds):
            content, charset = await _fetch(url, gate)
    except TimeoutError as error:
        raise Unreadable("too slow") from error
    except aiohttp.ClientConnectorError as error:
        raise Unreadable("private address" if gate.refused else "unreachable") from error
    except (aiohttp.ClientError, ValueError) as error:
        raise Unreadable("unreachable") from error
    return await read_content(content, charset)


async def download(response: "aiohttp.ClientResponse", most: int = MAX_FILE_BYTES) -> bytes:
    """The body of a successful response, of at most `most` bytes once decompressed, or `Unreadable`."""
    import aiohttp

    if not 200 <= response.status < 300:
        raise Unreadable("unreachable")
    if (response.content_length or 0) > most:
        raise Unreadable("too large")
    body = bytearray()
    try:
        async for chunk in response.content.iter_chunked(_CHUNK_BYTES):
            body += chunk
            if len(body) > most:
                raise Unreadable("too large")
    except TimeoutError as error:
        raise Unreadable("too slow") from error
    except aiohttp.ClientError as error:
        raise Unreadable("unreachable") from error
    return bytes(body)


class _Gate:
    """Makes sockets for allowed addresses only. It remembers a refusal, since aiohttp merges errors."""

    def __init__(self, may_dial: Callable[[Address, int], bool]) -> None:
        self._may_dial = may_dial
        self.refused = False

    def __call__(self, target: "aiohttp.AddrInfoType") -> socket.socket:
        family, kind, protocol, _, (host, port, *_) = target
        if not self._may_dial(ip_address(host), port):
            self.refused = True
            raise PermissionError("A link may not lead to this address.")
        return socket.socket(family, kind, protocol)


async def _fetch(url: str, gate: _Gate) -> tuple[bytes, str | None]:
    import aiohttp
    from yarl import URL

    target = URL(url).with_user(None)
    if target.scheme not in ("http", "https"):
        raise Unreadable("unreachable")
    async with (
        aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(socket_factory=gate),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers=_HEADERS,
            trust_env=False,  # A proxy would hide the true address from the gate.
        ) as session,
        session.get(target, max_redirects=MAX_REDIRECTS + 1) as response,  # It counts the one it refuses.
    ):
        return await download(response), response.charset

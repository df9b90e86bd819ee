"""nio's client, made to raise when a request fails. Left alone it returns errors, or retries for ever."""

import asyncio
import json
import logging
import math
from collections.abc import Awaitable, Callable
from typing import Any, Self, TypeVar
from urllib.parse import quote

import aiohttp
import nio

from bot import documents
from bot.errors import RoomError, RoomUnreachable
from bot.retries import retrying
from bot.tasks import Backoff

REQUEST_SECONDS = 90
LONGEST_PAUSE_SECONDS = 30
REVOKED_PAUSE_SECONDS = 300

Json = dict[str, Any]
Result = TypeVar("Result")

log = logging.getLogger(__name__)
# nio warns of routine things, and quotes people's messages when it does.
logging.getLogger("nio").setLevel(logging.CRITICAL)


class Unreachable(RoomUnreachable):
    """The homeserver is down, or the way to it."""


class Refused(RoomError):
    def __init__(self, status: int, body: Json, message: str | None = None) -> None:
        self.status, self.body, self.code = status, body, body.get("errcode")
        reason = str(body.get("error", "no reason given"))[:200].rstrip(".")
        super().__init__(message or f"The homeserver refused: {reason} ({status}).")


class Revoked(Refused):
    """The access token no longer counts."""


class Limited(RoomError):
    def __init__(self, user: str, seconds: float) -> None:
        super().__init__(f"The homeserver's rate limit makes {user} wait {math.ceil(seconds)} s.")
        self.seconds = seconds

    async def wait(self) -> None:
        log.log(logging.INFO if self.seconds > 1 else logging.DEBUG, "%s", self)
        await asyncio.sleep(self.seconds)


def api(*segments: str) -> str:
    return "/_matrix/client/v3/" + "/".join(quote(segment, safe="") for segment in segments)


class Client(nio.AsyncClient):
    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()  # type: ignore[no-untyped-call]
        if self.store:
            self.store.database.close()

    async def request(self, method: str, path: str, body: Json | None = None, *, wait: bool = True) -> Any:
        """Without `wait`, a rate limit raises Limited."""
        data = None if body is None else json.dumps(body)
        send = self.send if wait else self._send_once
        return await _json(await send(method, path, data, self._headers("application/json")))

    async def lookup(self, path: str) -> Any:
        """None if there is no such thing."""
        try:
            return await self.request("GET", path)
        except Refused as refusal:
            if refusal.status != 404:
                raise
            return None

    async def put_file(self, content: bytes, media_type: str) -> str:
        response = await self.send("POST", "/_matrix/media/v3/upload", content, self._headers(media_type))
        return str((await _json(response))["content_uri"])

    async def get_file(self, path: str) -> bytes:
        """Streamed, so that it can stop at the limit of size. Raises Unreadable too."""
        try:
            async with await super().send("GET", path, None, self._headers("*/*")) as response:
                return await documents.download(response)
        except (aiohttp.ClientError, OSError) as error:
            raise Unreachable(f"The homeserver cannot be reached ({type(error).__name__}).") from None

    async def send(self, *request: Any, **options: Any) -> aiohttp.ClientResponse:
        """Every request of nio's own comes through here too."""
        return await _waiting_out_limits(lambda: self._send_once(*request, **options))

    async def _send_once(
        self, method: str, path: str, data: Any, headers: Any, trace: Any = None, seconds: float | None = None
    ) -> aiohttp.ClientResponse:
        try:
            response: aiohttp.ClientResponse = await super().send(
                method, path, data, headers, trace, seconds or REQUEST_SECONDS
            )
            await response.read()
        except (aiohttp.ClientError, OSError) as error:  # Not quoted: its text may hold the headers.
            raise Unreachable(f"The homeserver cannot be reached ({type(error).__name__}).") from None
        if response.status >= 500:
            raise Unreachable(f"The homeserver is failing ({response.status}).")
        if response.ok:
            return response
        body = await _json(response)
        if response.status == 429:
            raise Limited(self.user_id or self.user, _pause_asked(response, body))
        if body.get("errcode") == "M_UNKNOWN_TOKEN":
            message = (
                f"The homeserver no longer accepts the token of {self.user_id}. "
                "Run `circle setup matrix` again, then restart Circle."
            )
            raise Revoked(response.status, body, message)
        raise Refused(response.status, body)

    def _headers(self, media_type: str) -> dict[str, str]:
        token = {"Authorization": f"Bearer {self.access_token}"} if self.access_token else {}
        return {"Content-Type": media_type, **token}


async def persevere(
    attempt: Callable[[], Awaitable[Result]],
    *,
    despite: type[Exception] | tuple[type[Exception], ...] = Unreachable,
    for_seconds: float = math.inf,
) -> Result:
    """Try until it works, with growing pauses. Rate limits are always waited out."""
    backoff = Backoff(1, LONGEST_PAUSE_SECONDS)

    def pause(error: BaseException | None) -> float:
        return REVOKED_PAUSE_SECONDS if isinstance(error, Revoked) else backoff.pause()

    async def within_limits() -> Result:
        return await _waiting_out_limits(attempt)

    return await retrying(despite, pause, "Matrix", for_seconds=for_seconds)(within_limits)


async def _waiting_out_limits(attempt: Callable[[], Awaitable[Result]]) -> Result:
    while True:
        try:
            return await attempt()
        except Limited as limit:
            await limit.wait()


async def _json(response: aiohttp.ClientResponse) -> Any:
    """A proxy's page counts as an empty answer."""
    try:
        body = await response.json(content_type=None)
    except ValueError:
        return {}
    return body if isinstance(body, dict) or (response.ok and isinstance(body, list)) else {}


def _pause_asked(response: aiohttp.ClientResponse, body: Json) -> float:
    if isinstance(milliseconds := body.get("retry_after_ms"), int):
        return max(milliseconds / 1000, 0.1)
    header = response.headers.get("Retry-After", "")
    return max(int(header), 1) if header.isdecimal() else 5

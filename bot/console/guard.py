"""Who may use the console.

Any web page can make a browser send requests to loopback, and can point a name of its own at it. So the
Host must be one of ours and the Origin the same as the Host. Anyone with an account on
the machine can reach loopback too, so there is always a token.
"""

import hmac
import ipaddress
import re
import secrets
import socket
from collections.abc import Sequence

from aiohttp import web

from bot.console.wire import Problem
from bot.errors import SetupError

TOKEN_VARIABLE = "CIRCLE_CONSOLE_TOKEN"
SHORTEST_TOKEN = 16
COOKIE = "circle_console"

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::[0-9]{1,5})?", re.ASCII)


class Guard:
    def __init__(self, host: str, other_names: Sequence[str], token: str | None) -> None:
        names = {host.lower(), *map(_configured_name, other_names)}
        if token and len(token) < SHORTEST_TOKEN:
            raise SetupError(
                f"The console needs a token of {SHORTEST_TOKEN} characters or more. "
                f"Change {TOKEN_VARIABLE}, or unset it to have one made."
            )
        if not _is_loopback(host.lower()):
            machine = socket.gethostname().lower()
            names |= {machine, f"{machine}.local"}
        self._names = names
        self.token = token or secrets.token_hex(24)
        self.made_its_token = not token

    def check_source(self, request: web.Request) -> None:
        host = request.headers.get("Host", "").lower()
        name = _name_in(host)
        arrived_at, *_ = request.get_extra_info("sockname") or [None]
        if not (name and (_is_loopback(name) or name in self._names or name == arrived_at)):
            raise Problem(403, "The console does not answer to this Host. Add it to 'console.hosts'.")
        origin = request.headers.get("Origin")
        foreign = origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")
        # Images and links carry no Origin. A link may lead to the page, but to nothing under it.
        embedded = (
            request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and request.path != "/"
        )
        if foreign or embedded:
            raise Problem(403, "Requests from another Origin are refused.")

    def check_token(self, request: web.Request) -> None:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        if not ((scheme.lower() == "bearer" and _same(given.strip(), self.token)) or self._has_pass(request)):
            raise Problem(401, "This console needs its token.")

    def admit(self, token: str, request: web.Request, response: web.StreamResponse) -> None:
        """Trade the token for a cookie, since neither an event stream nor an image can send a header."""
        if not (_same(token.strip(), self.token) or (not token and self._has_pass(request))):
            raise Problem(401, "That is not this console's token.")
        secure = request.headers.get("Origin", "").startswith("https:")
        name, value = _cookie_for(self.token), _pass_for(self.token)
        response.set_cookie(name, value, httponly=True, samesite="Strict", secure=secure)

    def _has_pass(self, request: web.Request) -> bool:
        return _same(request.cookies.get(_cookie_for(self.token), ""), _pass_for(self.token))


def _cookie_for(token: str) -> str:
    """A browser shares cookies between a host's ports, so each token needs a name of its own."""
    return f"{COOKIE}_{hmac.new(_encoded(token), b'console cookie', 'sha256').hexdigest()[:8]}"


def _pass_for(token: str) -> str:
    return hmac.new(_encoded(token), b"console session", "sha256").hexdigest()


def _same(given: str, wanted: str) -> bool:
    return hmac.compare_digest(_encoded(given), _encoded(wanted))


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _name_in(host: str) -> str | None:
    """Without the port, which a tunnel or a proxy may change."""
    match = _HOST.fullmatch(host)
    return (match[1] or match[2]) if match else None


def _configured_name(written: str) -> str:
    bare = written.strip().lower().rpartition("://")[2].rstrip("/")
    if name := _name_in(bare) or _name_in(f"[{bare}]"):
        return name
    raise SetupError(f"'console.hosts' cannot hold '{written}'. Write a name such as circle.example.org.")


def _is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"

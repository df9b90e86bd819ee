"""The way to a model server: straight to one that is near, and otherwise as the proxy variables say."""

import functools
import ipaddress
import os
import re
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx
from socksio import SOCKSError

from bot.errors import ModelUnavailable

UNREACHABLE = (ConnectionError, httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, SOCKSError)

_OWN_NETWORKS = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7")
_OWN_SUFFIXES = (".localhost", ".local", ".lan", ".internal", ".home.arpa")
# Our queue sets the limit. llama.cpp hangs up after a stream, so no connection is reused.
_certificates = functools.cache(httpx.create_ssl_context)  # They are slow to load.
_LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=0)


def host_of(url: str) -> str:
    """OLLAMA_HOST may lack the scheme, or all but the port."""
    return urlsplit(url if "://" in url else f"http://{url}").hostname or "localhost"


def is_near(url: str) -> bool:
    """On this machine or its own network, where a proxy would not find it and should not hear the talk."""
    host = host_of(url).rstrip(".")
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return "." not in host or host.endswith(_OWN_SUFFIXES)
    private = any(address in ipaddress.ip_network(each) for each in _OWN_NETWORKS)
    return private or address.is_loopback or address.is_unspecified or address.is_link_local


def transport_to(url: str) -> httpx.AsyncHTTPTransport:
    """A client that is given a transport reads no proxy variables of its own."""
    variable, proxy = _proxy_for(url) or ("", None)
    try:
        return httpx.AsyncHTTPTransport(_certificates(), proxy=proxy, limits=_LIMITS)
    except (ValueError, httpx.InvalidURL):
        raise ModelUnavailable(
            f"{variable} names no proxy that Circle can use. Write it as http://HOST:PORT or "
            f"socks5://HOST:PORT, or add {host_of(url)} to NO_PROXY."
        ) from None


def by_way_of(url: str) -> str:
    """For the end of a message that a server cannot be reached."""
    found = _proxy_for(url)
    return f" The call goes through {found[0]}: check that, or add the server to NO_PROXY." if found else ""


@contextmanager
def no_proxies() -> Iterator[None]:
    before, os.environ["no_proxy"] = os.environ.get("no_proxy"), "*"
    try:
        yield
    finally:
        del os.environ["no_proxy"]
        if before is not None:
            os.environ["no_proxy"] = before


def _proxy_for(url: str) -> tuple[str, str] | None:
    if is_near(url) or urllib.request.proxy_bypass(host_of(url)):
        return None
    proxies = urllib.request.getproxies()
    for scheme in ("https" if url.startswith("https:") else "http", "all"):
        if proxy := proxies.get(scheme):
            whole = proxy if "://" in proxy else f"http://{proxy}"
            return f"{scheme.upper()}_PROXY", re.sub("^socks:", "socks5:", whole)  # As GNOME writes it.
    return None

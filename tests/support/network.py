"""Refuses every connection that leaves the machine, except those that download a model.

One missed override would otherwise send discord.py to the real Discord.
"""

import ipaddress
import socket
import urllib.request
from urllib.parse import urlsplit

MODEL_HOSTS = ("huggingface.co", "hf.co")

_download_addresses = set()


class OutsideConnection(OSError):
    pass


def is_loopback(host):
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host in ("localhost", "", None)


def serves_models(host):
    proxy = urlsplit(urllib.request.getproxies().get("https", "")).hostname
    return host == proxy or any(host == name or host.endswith(f".{name}") for name in MODEL_HOSTS)


def check(host):
    host = host.decode() if isinstance(host, bytes) else host
    if not (is_loopback(host) or host in _download_addresses or serves_models(host)):
        raise OutsideConnection(f"The tests may not connect to {host}.")
    return host


def refuse_outside_connections():
    look_up = socket.getaddrinfo

    def getaddrinfo(host, *arguments, **options):
        name = check(host)
        found = look_up(host, *arguments, **options)
        if name and serves_models(name):
            _download_addresses.update(address[0] for *_, address in found)
        return found

    def guarded(connect):
        def method(self, address):
            if self.family in (socket.AF_INET, socket.AF_INET6):
                check(address[0])
            return connect(self, address)

        return method

    socket.getaddrinfo = getaddrinfo
    socket.socket.connect = guarded(socket.socket.connect)
    socket.socket.connect_ex = guarded(socket.socket.connect_ex)

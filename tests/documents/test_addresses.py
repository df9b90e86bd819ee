"""`is_public` on values alone: nothing here opens a connection."""

from ipaddress import ip_address

import pytest

from bot.documents import is_public

PUBLIC = "93.184.216.34 2606:2800:220:1::1 ::ffff:93.184.216.34"
NOT_PUBLIC = """
    0.0.0.0 127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.2.1 198.18.0.1
    224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1%1 fc00::1 fec0::1 ff0e::1 2001:db8::1
    ::ffff:127.0.0.1 ::ffff:100.64.0.1 ::ffff:224.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1
"""


@pytest.mark.parametrize("address", PUBLIC.split())
def test_a_global_address_is_public_on_web_ports_only(address):
    assert [port for port in (0, 22, 80, 443, 8080) if is_public(ip_address(address), port)] == [80, 443]


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_no_other_address_is(address):
    assert not is_public(ip_address(address), 443)

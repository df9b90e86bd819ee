"""Where a member's link may lead."""

from ipaddress import IPv4Address, IPv6Address

Address = IPv4Address | IPv6Address
WEB_PORTS = (80, 443)


def is_public(address: Address, port: int) -> bool:
    """Whether this is a web port on the open internet."""
    # `is_global` alone passes multicast, site-local, and private IPv4 addresses wrapped in IPv6.
    if isinstance(address, IPv6Address):
        if address.is_site_local or address.sixtofour is not None:
            return False
        address = address.ipv4_mapped or address
    return port in WEB_PORTS and address.is_global and not (address.is_multicast or address.is_reserved)

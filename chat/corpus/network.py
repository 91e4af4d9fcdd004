"""Keeps a source that was added in the admin out of the server's own network.

A host is reached by the very address that was checked, as its name could point elsewhere a moment later.
"""

import socket
from ipaddress import IPv6Address, ip_address, ip_network

from django.conf import settings

_NAT64 = ip_network("64:ff9b::/96")


class PrivateAddressError(OSError):
    pass


def public_addresses(host: str) -> list[str]:
    """Raises `OSError`."""
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    if not all(map(is_allowed, addresses)):
        raise PrivateAddressError(
            f"{host} is on a private network, which a source added in the admin may reach only if"
            " ASKAI_SOURCE_NETWORKS lists it"
        )
    return addresses


def is_allowed(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):  # It may only be a wrapper around an IPv4 address.
        translated = ip_address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    is_listed = any(address in ip_network(network) for network in settings.ASKAI_SOURCE_NETWORKS)
    return is_listed or (address.is_global and not address.is_multicast)

"""The addresses that people can join, read from this machine's own interfaces."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address

import ifaddr

# Bridges to containers and virtual machines lead to no friend.
_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vboxnet", "lxc", "lxd", "cni", "podman")


def interface_addresses() -> list[str]:
    return [
        ip.ip if isinstance(ip.ip, str) else ip.ip[0]
        for adapter in ifaddr.get_adapters()
        if not adapter.nice_name.lower().startswith(_VIRTUAL)
        for ip in adapter.ips
    ]


def for_friends(bound: Iterable[str], interfaces: Iterable[str]) -> list[str]:
    """Where other machines reach these listeners: IPv4 first, and one IPv6 address at most."""
    listeners = [ip_address(address) for address in bound]
    everywhere = {address.version for address in listeners if address.is_unspecified}
    found: list[IPv4Address | IPv6Address] = [a for a in listeners if not a.is_unspecified]
    found += [
        address
        for address in map(ip_address, interfaces)
        if address.version in everywhere and not address.is_link_local
    ]
    outside = [address for address in found if not address.is_loopback]
    # A machine often has several IPv6 addresses, which all lead to the same place.
    chosen = [a for a in outside if a.version == 4] + [a for a in outside if a.version == 6][:1]
    return [str(address) for address in chosen]


def for_owner(bound: Iterable[str]) -> str:
    listeners = [ip_address(address) for address in bound]
    if any(address.is_unspecified for address in listeners):
        return "localhost"
    return str(min(listeners, key=lambda address: address.version))

"""The port: opening it, taking connections from it, and the addresses that lead to it."""

import errno
import re
import socket
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any

import ifaddr
import trio

from nlk_net.protocol.limits import DEFAULT_PORT

_RETRY_SECONDS = 0.1
# Accepting only one connection in each turn of the event loop would overflow a busy host's backlog.
_ACCEPTS_AT_ONCE = 32
# Friends cannot reach us through a bridge to containers or virtual machines.
_VIRTUAL_ADAPTERS = (
    *("docker", "br-", "veth", "virbr", "vmnet", "vboxnet", "lxc", "lxd", "cni", "podman"),
    *("bridge1", "vmenet", "vnic"),  # macOS uses these names.
    *("hyper-v virtual", "virtualbox", "vmware virtual", "wsl"),  # Windows uses these.
)
# Friends in the room are not on a VPN, so its addresses come last.
_VPN_ADAPTERS = re.compile(
    r"^(tun|tap|utun|wg|ppp|ipsec|zt|cscotun|gpd|ham)"
    r"|vpn|wireguard|wintun|tap-windows|tailscale|zerotier|nordlynx|mullvad|proton|hamachi"
    r"|anyconnect|cloudflare ?warp|pangp"
)
_BACKLOG = 4096
_TRIES_FOR_ANY_PORT = 10
# A server also opens its store, its listeners, pipes to its children, and a socket for each client
# that it is refusing.
_SPARE_FILES = 80


class CannotListen(Exception):
    """The port cannot be opened. The message says why, and what to do."""


@contextmanager
def listening(bind: str | None, port: int, flag: str = "--port") -> Iterator[list[socket.socket]]:
    """Listen on one port at each address of `bind`, or on every interface if that is None.

    Raises `CannotListen`, whose advice names `flag` as the option that sets the port.
    """
    try:
        found = socket.getaddrinfo(bind, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
    except (OSError, UnicodeError):
        raise _not_our_address(bind) from None
    addresses = list(dict.fromkeys((family, address) for family, *_, address in found))
    # The port that the system picks for IPv4 may be taken for IPv6.
    tries = _TRIES_FOR_ANY_PORT if port == 0 else 1
    for attempt in range(1, tries + 1):
        with ExitStack() as stack:
            try:
                listeners = _bind_all(addresses, port, stack)
            except OSError as error:
                if attempt < tries:
                    continue
                raise _explain(error, port, flag) from None
            if not listeners:
                raise _not_our_address(bind)
            yield listeners
            return


def _bind_all(
    addresses: Sequence[tuple[socket.AddressFamily, tuple[Any, ...]]], port: int, stack: ExitStack
) -> list[socket.socket]:
    listeners = []
    for family, (host, _, *scope) in addresses:
        try:
            listener = socket.create_server((host, port, *scope), family=family, backlog=_BACKLOG)
        except OSError as error:
            # A machine without IPv6 still serves IPv4.
            if error.errno in (errno.EAFNOSUPPORT, errno.EADDRNOTAVAIL):
                continue
            raise
        listeners.append(stack.enter_context(listener))
        port = listener.getsockname()[1]  # If the system picked it, the others take the same.
    return listeners


def _not_our_address(bind: str | None) -> CannotListen:
    return CannotListen(
        f"{bind!r} is not an address of this machine. Give --bind an address with no port, "
        "such as 127.0.0.1, or leave it out to listen everywhere."
    )


def _explain(error: OSError, port: int, flag: str) -> CannotListen:
    advice = f"Choose another with {flag}, or let {flag} 0 pick one."
    if error.errno == errno.EADDRINUSE:
        airplay_port = "it" if port == DEFAULT_PORT else DEFAULT_PORT
        hint = f"on macOS, AirPlay Receiver often holds {airplay_port}"
        return CannotListen(f"Port {port} is already in use ({hint}). {advice}")
    if error.errno == errno.EACCES:
        return CannotListen(f"You are not allowed to open port {port}. {advice}")
    return CannotListen(f"Cannot open port {port}: {error.strerror}. {advice}")


async def accept(listener: socket.socket, attach: Callable[[socket.socket, str], None]) -> None:
    """Call `attach` with each new connection and its peer's address, until cancelled."""
    listener.setblocking(False)
    while True:
        await trio.lowlevel.wait_readable(listener)
        try:
            for _ in range(_ACCEPTS_AT_ONCE):
                sock, address = listener.accept()
                if address:
                    attach(sock, address[0])
                else:  # macOS gives no address for a connection that was aborted meanwhile.
                    sock.close()
        except (BlockingIOError, ConnectionError):
            continue
        except OSError:
            # We are out of file descriptors or memory. Those who are connected play on.
            await trio.sleep(_RETRY_SECONDS)


def interface_addresses() -> list[str]:
    """Return this machine's addresses, with those of a VPN last and none of a virtual adapter."""
    addresses = []
    for adapter in sorted(ifaddr.get_adapters(), key=_is_vpn):
        if adapter.nice_name.lower().startswith(_VIRTUAL_ADAPTERS):
            continue
        for entry in adapter.ips:
            if isinstance(entry.ip, str):
                addresses.append(entry.ip)
            else:  # An IPv6 address comes with its flow label and its scope.
                addresses.append(entry.ip[0])
    return addresses


def _is_vpn(adapter: ifaddr.Adapter) -> bool:
    if _VPN_ADAPTERS.search(adapter.nice_name.lower()):
        return True
    # A VPN may have any name, but its IPv4 address is often alone in its network.
    return any(entry.is_IPv4 and entry.network_prefix == 32 for entry in adapter.ips)


def for_friends(bound: Iterable[str], interfaces: Iterable[str]) -> list[str]:
    """Return the addresses at which other machines reach listeners that are bound to `bound`.

    Those of IPv4 come first. Only one of IPv6 follows, since a machine often has several, which
    all lead to the same place.
    """
    reachable: list[IPv4Address | IPv6Address] = []
    versions_bound_everywhere = set()
    for address in map(ip_address, bound):
        if address.is_unspecified:
            versions_bound_everywhere.add(address.version)
        else:
            reachable.append(address)
    for address in map(ip_address, interfaces):
        if address.version in versions_bound_everywhere and not address.is_link_local:
            reachable.append(address)
    from_outside = [address for address in reachable if not address.is_loopback]
    ipv4 = [str(address) for address in from_outside if address.version == 4]
    ipv6 = [str(address) for address in from_outside if address.version == 6]
    return ipv4 + ipv6[:1]


def for_owner(bound: Iterable[str]) -> str:
    """Return the address at which this machine reaches listeners that are bound to `bound`."""
    addresses = [ip_address(address) for address in bound]
    if any(address.is_unspecified for address in addresses):
        return "localhost"
    return str(min(addresses, key=lambda address: address.version))


def raise_file_limit(connections: int) -> int:
    """Raise this process's limit on open files. Return how many of `connections` it allows."""
    if sys.platform == "win32":  # It has no such limit.
        return connections
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return connections
    wanted = connections + _SPARE_FILES
    # macOS reports no hard limit, yet refuses more than 10,240 on some versions.
    for files in (wanted, hard, 10_240):
        if soft < files <= wanted:
            try:
                resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
            except (OSError, ValueError):
                continue
            soft = files
    # Under a very low limit, connections still get half of it.
    for_connections = max(soft - _SPARE_FILES, soft // 2)
    return min(connections, for_connections)

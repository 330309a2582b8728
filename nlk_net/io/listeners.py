"""The port: opening it, taking connections from it, and the addresses that lead to it."""

import errno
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
_AT_ONCE = 32  # one for each turn of the event loop would let a busy host's backlog overflow
# Bridges to containers and virtual machines lead to no friend.
_VIRTUAL = (
    *("docker", "br-", "veth", "virbr", "vmnet", "vboxnet", "lxc", "lxd", "cni", "podman"),
    *("bridge1", "vmenet", "vnic"),  # macOS
    *("hyper-v virtual", "virtualbox", "vmware virtual", "wsl"),  # Windows
)
_BACKLOG = 4096
_TRIES_FOR_ANY_PORT = 10
# A server also opens its store, its listeners, pipes to its children, and a socket for each client
# that it is refusing.
_SPARE_FILES = 80


class CannotListen(Exception):
    """The message says why, and what to do."""


@contextmanager
def listening(bind: str | None, port: int, flag: str = "--port") -> Iterator[list[socket.socket]]:
    """Listeners on one port, for each address of `bind`, or for every interface."""
    try:
        found = socket.getaddrinfo(bind, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
    except (OSError, UnicodeError):
        raise _not_ours(bind) from None
    addresses = list(dict.fromkeys((family, address) for family, *_, address in found))
    # The port that the system picks for IPv4 may be taken for IPv6.
    for tries_left in reversed(range(_TRIES_FOR_ANY_PORT if port == 0 else 1)):
        with ExitStack() as stack:
            try:
                listeners = _bind_all(addresses, port, stack)
            except OSError as error:
                if tries_left:
                    continue
                raise _explain(error, port, flag) from None
            if not listeners:
                raise _not_ours(bind)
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
        port = listener.getsockname()[1]
    return listeners


def _not_ours(bind: str | None) -> CannotListen:
    return CannotListen(
        f"{bind!r} is not an address of this machine. Give --bind an address with no port, "
        "such as 127.0.0.1, or leave it out to listen everywhere."
    )


def _explain(error: OSError, port: int, flag: str) -> CannotListen:
    advice = f"Choose another with {flag}, or let {flag} 0 pick one."
    if error.errno == errno.EADDRINUSE:
        culprit = "on macOS, AirPlay Receiver often holds"
        culprit += " it" if port == DEFAULT_PORT else f" {DEFAULT_PORT}"
        return CannotListen(f"Port {port} is already in use ({culprit}). {advice}")
    if error.errno == errno.EACCES:
        return CannotListen(f"You are not allowed to open port {port}. {advice}")
    return CannotListen(f"Cannot open port {port}: {error.strerror}. {advice}")


async def accept(listener: socket.socket, attach: Callable[[socket.socket, str], None]) -> None:
    listener.setblocking(False)
    while True:
        await trio.lowlevel.wait_readable(listener)
        try:
            for _ in range(_AT_ONCE):
                sock, address = listener.accept()
                # macOS gives no address for a connection that was aborted meanwhile.
                attach(sock, address[0]) if address else sock.close()
        except (BlockingIOError, ConnectionError):
            continue
        except OSError:
            # Out of file descriptors or memory: those already here play on meanwhile.
            await trio.sleep(_RETRY_SECONDS)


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


def raise_file_limit(connections: int) -> int:
    """Raise this process's limit on open files. Returns how many connections it allows."""
    if sys.platform == "win32":  # it has no such limit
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
    return min(connections, max(soft - _SPARE_FILES, soft // 2))

"""Where a host is, and reaching it."""

import ipaddress
import re
import socket
from dataclasses import dataclass
from typing import Protocol, Self

import trio

from nlk_client.errors import ClientError
from nlk_net.protocol.limits import DEFAULT_PORT

CONNECT_SECONDS = 10

_ADDRESS = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]|(?P<host>[\w.-]+))(?::(?P<port>[0-9]{1,5}))?")


class Endpoint(Protocol):
    """A way to reach a host. Its `str` names the host in messages."""

    async def open(self) -> trio.abc.Stream: ...


@dataclass(frozen=True)
class Address:
    host: str
    port: int = DEFAULT_PORT

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read HOST, HOST:PORT, a bare IPv6 address or [IPV6]:PORT. Raises `ValueError`."""
        text = text.strip()
        if _is_ipv6(text):
            return cls(text)
        match = _ADDRESS.fullmatch(text)
        if not match or (match["ipv6"] and not _is_ipv6(match["ipv6"])):
            raise ValueError(
                f"{text!r} is not an address. Write HOST or HOST:PORT, "
                "as in 192.168.1.20:7000 or [::1]:7000."
            )
        if (match["host"] or "").isdigit():
            raise ValueError(f"{text!r} names no host. For this machine, write localhost:PORT.")
        port = int(match["port"] or DEFAULT_PORT)
        if not 1 <= port <= 65535:
            raise ValueError(f"{port} is not a port. Ports go from 1 to 65535.")
        return cls(match["ipv6"] or match["host"], port)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    async def open(self) -> trio.abc.Stream:
        try:
            with trio.fail_after(CONNECT_SECONDS):
                return await trio.open_tcp_stream(self.host, self.port)
        except (socket.gaierror, UnicodeError):
            raise ClientError(
                f"Cannot find a machine named {self.host}. Check the spelling, "
                "or use the address that `nlk host` printed."
            ) from None
        except (OSError, trio.TooSlowError) as error:
            if _was_refused(error):
                raise ClientError(
                    f"The connection to {self} was refused. Is `nlk host` running there, "
                    "on that port?"
                ) from None
            raise ClientError(
                f"Cannot reach {self}. Check the address, your network and the host's firewall."
            ) from None


def _is_ipv6(text: str) -> bool:
    try:
        ipaddress.IPv6Address(text)
    except ValueError:
        return False
    return True


def _was_refused(error: Exception) -> bool:
    # trio tries each of a name's addresses, and reports their failures as a group.
    cause = error.__cause__
    attempts = cause.exceptions if isinstance(cause, BaseExceptionGroup) else [cause]
    return any(isinstance(attempt, ConnectionRefusedError) for attempt in attempts)

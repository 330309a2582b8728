"""Where a host is, and reaching it."""

import ipaddress
import re
import socket
from dataclasses import dataclass, replace
from typing import Protocol, Self

import trio

from nlk_client.connection.tls import secure
from nlk_client.errors import Unreachable
from nlk_client.i18n import tr
from nlk_net.io.lean_stream import LeanStream
from nlk_net.protocol.limits import DEFAULT_PORT

CONNECT_SECONDS = 10
FINGERPRINT_DIGITS = 32  # An address holds at least this many digits of a certificate's SHA-256.

# People paste an address with its command, in quotes, or from the end of a sentence.
_PASTED_BEFORE = re.compile(r"(?i)^(nlk\s+join\s+)?[\"'<“«`]*(tcp://)?")
_PASTED_AFTER = "/\"'>”»`, \u200b"
_FINGERPRINT = re.compile(f"[0-9a-f]{{{FINGERPRINT_DIGITS},64}}")
_ADDRESS = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]|(?P<host>[\w.-]+))(?::(?P<port>[0-9]{1,5}))?")


class Endpoint(Protocol):
    """A way to reach a host. Its `str` names the host in messages."""

    async def open(self) -> trio.abc.Stream: ...


@dataclass(frozen=True)
class Address:
    host: str
    port: int = DEFAULT_PORT
    tls: bool = False
    fingerprint: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read HOST[:PORT] or tls://HOST[:PORT][/FINGERPRINT]. Raises `ValueError`.

        An IPv6 address needs brackets if a port follows.
        """
        text = _trim(text)
        if text.lower().startswith(("http://", "https://")):
            raise ValueError(
                tr(
                    "That is the address of the page, for a browser. Here, write the address "
                    "that the host printed after `nlk join`."
                )
            )
        if text.lower().startswith("tls://"):
            where, _, fingerprint = text[len("tls://") :].partition("/")
            fingerprint = fingerprint.lower()
            if fingerprint and not _FINGERPRINT.fullmatch(fingerprint):
                raise ValueError(
                    tr(
                        "The fingerprint after the last / is cut short or mistyped. "
                        "Write the whole address, as the host printed it."
                    )
                )
            return replace(cls.parse(where), tls=True, fingerprint=fingerprint)
        if _is_ipv6(text):
            return cls(text)
        match = _ADDRESS.fullmatch(text)
        if not match or (match["ipv6"] and not _is_ipv6(match["ipv6"])):
            raise ValueError(
                tr(
                    "{text} is not an address. Write HOST or HOST:PORT, "
                    "as in 192.168.1.20:7000 or [::1]:7000.",
                    text=repr(text),
                )
            )
        if match["host"] and match["host"].isdigit():
            raise ValueError(
                tr("{text} names no host. For this machine, write localhost:PORT.", text=repr(text))
            )
        port = int(match["port"] or DEFAULT_PORT)
        if not 1 <= port <= 65535:
            raise ValueError(tr("{port} is not a port. Ports go from 1 to 65535.", port=port))
        return cls(match["ipv6"] or match["host"], port)

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        if not self.tls:
            return f"{host}:{self.port}"
        if not self.fingerprint:
            return f"tls://{host}:{self.port}"
        return f"tls://{host}:{self.port}/{self.fingerprint}"

    async def open(self) -> trio.abc.Stream:
        """Return a new connection to the host. Raises `ClientError`."""
        try:
            with trio.fail_after(CONNECT_SECONDS):
                stream = LeanStream(await trio.open_tcp_stream(self.host, self.port))
                if self.tls:
                    return await secure(stream, self.host, self.fingerprint)
                return stream
        except (socket.gaierror, UnicodeError):
            raise Unreachable.say(
                "Cannot find a machine named {host}. Check the spelling, "
                "or use the address that `nlk host` printed.",
                host=self.host,
            ) from None
        except (OSError, trio.TooSlowError) as error:
            if _was_refused(error):
                raise Unreachable.say(
                    "The connection to {address} was refused. Is `nlk host` running there, "
                    "on that port?",
                    address=self,
                ) from None
            raise Unreachable.say(
                "Cannot reach {address}. Check the address, your network and the host's firewall.",
                address=self,
            ) from None


def _trim(text: str) -> str:
    """Return an address without what was pasted around it."""
    text = _PASTED_BEFORE.sub("", text.strip())
    if ":" in text:
        return text.rstrip(_PASTED_AFTER + ".")
    return text.rstrip(_PASTED_AFTER)  # A bare name may really end in a dot.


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

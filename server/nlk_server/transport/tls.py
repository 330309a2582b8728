"""TLS as a filter on bytes, so that one socket loop and one outbox serve both kinds of host."""

import ssl
from contextlib import suppress


class TlsLayer:
    """Its methods raise `ssl.SSLError`, which is an `OSError`."""

    __slots__ = ("_incoming", "_outgoing", "_session", "ended")

    def __init__(self, context: ssl.SSLContext) -> None:
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._session = context.wrap_bio(self._incoming, self._outgoing, server_side=True)
        self.ended = False  # by the peer

    def decrypt(self, data: bytes) -> bytes:
        """This also drives the handshake, so call `output` afterwards."""
        self._incoming.write(data)
        plain = bytearray()
        with suppress(ssl.SSLWantReadError):
            while chunk := self._session.read(16384):
                plain += chunk
            self.ended = True
        return bytes(plain)

    def encrypt(self, data: bytes | bytearray) -> None:
        self._session.write(data)

    def say_goodbye(self) -> None:
        with suppress(ssl.SSLError):  # it wants the peer's goodbye, which we do not wait for
            self._session.unwrap()

    def output(self) -> bytes:
        return self._outgoing.read()

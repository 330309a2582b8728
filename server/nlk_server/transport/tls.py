"""TLS as a filter on bytes, so that one socket loop and one outbox serve both kinds of host."""

import ssl
from contextlib import suppress

_RECORD_BYTES = 16384


class TlsLayer:
    __slots__ = ("_incoming", "_outgoing", "_session", "ended", "started")

    def __init__(self, context: ssl.SSLContext) -> None:
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._session = context.wrap_bio(self._incoming, self._outgoing, server_side=True)
        self.started = False
        self.ended = False  # by the peer, or by an error

    def decrypt(self, data: bytes) -> tuple[bytes, bytes]:
        """The plain bytes, and those that the handshake wants sent."""
        self.started, plain = True, b""
        self._incoming.write(data)
        try:
            while self._incoming.pending and not self.ended:
                chunk = self._session.read(_RECORD_BYTES)
                plain, self.ended = plain + chunk, not chunk
        except ssl.SSLWantReadError:
            pass
        except ssl.SSLError:
            self.ended = True
        return plain, self._outgoing.read()

    def encrypt(self, data: bytes) -> bytes:
        try:
            self._session.write(data)
        except ssl.SSLError:
            self.ended = True  # the handshake never finished
        return self._outgoing.read()

    def goodbye(self) -> bytes:
        with suppress(ssl.SSLError):  # it wants the peer's goodbye, which we do not wait for
            self._session.unwrap()
        return self._outgoing.read()

"""TLS as a filter on bytes, so that one socket loop and one outbox serve both kinds of host."""

import ssl
from contextlib import suppress

_RECORD_BYTES = 16384


class TlsLayer:
    __slots__ = ("_incoming", "_outgoing", "_session", "ended", "started")

    def __init__(self, context: ssl.SSLContext) -> None:
        self._incoming = ssl.MemoryBIO()
        self._outgoing = ssl.MemoryBIO()
        self._session = context.wrap_bio(self._incoming, self._outgoing, server_side=True)
        self.started = False
        self.ended = False  # The peer has said goodbye, or an error has ended the session.

    def decrypt(self, data: bytes) -> tuple[bytes, bytes]:
        """Return the plain bytes, and the bytes that the handshake needs sent to the peer."""
        self.started = True
        plain = b""
        self._incoming.write(data)
        try:
            while self._incoming.pending and not self.ended:
                chunk = self._session.read(_RECORD_BYTES)
                plain += chunk
                if not chunk:
                    self.ended = True
        except ssl.SSLWantReadError:
            pass  # The rest of a record has yet to come.
        except ssl.SSLError:
            self.ended = True
        return plain, self._outgoing.read()

    def encrypt(self, data: bytes) -> bytes:
        try:
            self._session.write(data)
        except ssl.SSLError:
            self.ended = True  # The handshake never finished.
        return self._outgoing.read()

    def goodbye(self) -> bytes:
        """Return the bytes that end the session."""
        # `unwrap` raises because it wants the peer's goodbye, which we do not wait for.
        with suppress(ssl.SSLError):
            self._session.unwrap()
        return self._outgoing.read()

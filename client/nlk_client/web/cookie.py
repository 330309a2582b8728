"""The cookie in which a browser keeps who its visitor is.

The gateway stores nothing about visitors. All that it needs to bring one back to their seat, even
after a restart, is in the cookie.
"""

import base64
import hmac
import secrets

import msgspec
from cryptography.fernet import Fernet, InvalidToken

from nlk_client.connection.token_store import Origin

FORMAT = 2


class Identity(msgspec.Struct):
    """The content of the cookie. Browsers hold old ones, so add only fields with defaults."""

    version: int
    secret: str  # The visitor's account at each host is derived from it.
    name: str = ""
    host: str = ""  # The password is for the host at this address only.
    token: str = ""
    password: str | None = None
    entered_at: float = 0  # It is in Unix time, and is 0 after the visitor has left.
    origin: Origin = Origin()  # The origin names the token's host by its id. Format 1 has none.


class CookieCodec:
    """The cookie is encrypted, since a browser shows its cookies to every port of a machine."""

    def __init__(self, secret: bytes) -> None:
        # Each gateway has a name of its own for the cookie, so two can run on one machine.
        suffix = hmac.digest(secret, b"cookie name", "sha256").hex()[:8]
        self.name = f"nlk-{suffix}"
        key = hmac.digest(secret, b"cookie", "sha256")
        self._fernet = Fernet(base64.urlsafe_b64encode(key))

    def write(self, identity: Identity) -> str:
        return self._fernet.encrypt(msgspec.json.encode(identity)).decode()

    def read(self, cookie: str | None) -> Identity | None:
        """Return the identity in a cookie, or None if this gateway did not write it."""
        if not cookie:
            return None
        try:
            identity = msgspec.json.decode(self._fernet.decrypt(cookie), type=Identity)
        except (InvalidToken, ValueError):
            return None
        identity.version = FORMAT
        return identity


def new_identity() -> Identity:
    return Identity(FORMAT, secrets.token_hex(32))

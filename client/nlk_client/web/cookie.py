"""The cookie in which a browser keeps who its visitor is.

The gateway stores nothing about visitors. All that it needs to bring one back to their seat, even
after a restart, is in the cookie.

A browser sends its cookies to every port of a machine. So the cookie is encrypted, and its name
holds the gateway's port, or else two gateways there would overwrite each other's visitors. Gateways
that share a secret can read each other's cookies. A visitor who is new at one of them keeps the
account that they have at another, and so also keeps it when a gateway moves to another port.

A page on plain HTTP can neither read nor replace a cookie that was set over HTTPS. So that one has
a name of its own, or else one visit over HTTPS would keep the visitor from ever entering over HTTP.
"""

import base64
import hmac
import secrets
from collections.abc import Mapping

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
    key: str = ""  # It is the key from the link of a shared host, and is kept as the password is.


class CookieCodec:
    def __init__(self, secret: bytes, port: int = 0) -> None:
        suffix = hmac.digest(secret, b"cookie name", "sha256").hex()[:8]
        self._name_without_port = f"nlk-{suffix}"
        self.name = f"{self._name_without_port}-{port}"
        key = hmac.digest(secret, b"cookie", "sha256")
        self._fernet = Fernet(base64.urlsafe_b64encode(key))

    def name_for(self, *, secure: bool) -> str:
        return f"{self.name}-https" if secure else self.name

    def write(self, identity: Identity) -> str:
        return self._fernet.encrypt(msgspec.json.encode(identity)).decode()

    def find(self, cookies: Mapping[str, str], *, secure: bool = False) -> Identity | None:
        """Return the visitor whom a browser's cookies name, or None."""
        # Browsers still hold cookies from before the name had a port.
        for name in (self.name_for(secure=secure), self.name, self._name_without_port):
            if identity := self.read(cookies.get(name)):
                return identity
        for name, cookie in cookies.items():
            if name.startswith(self._name_without_port) and (identity := self.read(cookie)):
                identity.entered_at = 0  # They entered at the other gateway, and may be there now.
                return identity
        return None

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

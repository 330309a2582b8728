"""What a browser keeps for the gateway, which itself stores nothing about visitors."""

import base64
import hmac
import secrets
from contextlib import suppress

import msgspec
from cryptography.fernet import Fernet, InvalidToken

FORMAT = 1


class Identity(msgspec.Struct):
    """It is stored as it is, so add only fields with defaults."""

    version: int
    secret: str  # behind the visitor's accounts
    name: str = ""
    host: str = ""  # that the next two are for
    token: str = ""
    password: str | None = None
    entered_at: float = 0  # in Unix time; 0 after leaving


class CookieCodec:
    """It encrypts, since a browser shows its cookies to every port of a machine."""

    def __init__(self, secret: bytes) -> None:
        self.name = f"nlk-{hmac.digest(secret, b'cookie name', 'sha256').hex()[:8]}"
        self._fernet = Fernet(base64.urlsafe_b64encode(hmac.digest(secret, b"cookie", "sha256")))

    def write(self, identity: Identity) -> str:
        return self._fernet.encrypt(msgspec.json.encode(identity)).decode()

    def read(self, cookie: str | None) -> Identity | None:
        with suppress(InvalidToken, ValueError):
            return msgspec.json.decode(self._fernet.decrypt(cookie or ""), type=Identity)
        return None


def new_identity() -> Identity:
    return Identity(FORMAT, secrets.token_hex(32))

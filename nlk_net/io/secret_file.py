"""Files that hold one random secret: a player's `account.json`, and `gateway.json`.

A host keeps a `gateway.json` beside its store, and derives from it the key by which it recognises
its gateways. A gateway encrypts its visitors' cookies with the secret of a `gateway.json`.
"""

import hmac
import secrets
from contextlib import suppress
from pathlib import Path

import msgspec

from nlk_net.io.files import Damaged, JsonFile, Missing

GATEWAY_FILE = "gateway.json"
FORMAT = 1


class _KeyFile(msgspec.Struct):
    version: int
    secret: str


def load_secret(path: Path) -> bytes:
    """Return the secret in a file, which is made on first use. Raises `FileProblem`.

    A file that cannot be used is left as it is, since its owner may be able to repair it.
    """
    with suppress(Missing):
        return read_secret(path)
    file = JsonFile(path, _KeyFile, FORMAT)
    with file.locked():
        # Another process may have made it while this one waited for the lock.
        if not path.exists():
            file.write(_KeyFile(FORMAT, secrets.token_hex(32)), durable=True)
    return read_secret(path)


def read_secret(path: Path) -> bytes:
    """Return the secret in a file that exists already. Raises `FileProblem`."""
    digits = JsonFile(path, _KeyFile, FORMAT).read().secret
    try:
        secret = bytes.fromhex(digits)
    except ValueError:
        raise Damaged(path, "its secret is not hexadecimal") from None
    if not secret:
        raise Damaged(path, "its secret is empty")
    return secret


def gateway_key(secret: bytes) -> str:
    """Return the key that a host with this secret accepts from a gateway."""
    return hmac.digest(secret, b"gateway key", "sha256").hex()[:32]


def stored_gateway_key(folder: Path) -> str:
    """Return the gateway key of the host whose store is in a folder. Raises `FileProblem`."""
    return gateway_key(read_secret(folder / GATEWAY_FILE))

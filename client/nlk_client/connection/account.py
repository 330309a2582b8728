"""The secret behind a player's accounts. It gives a signing key for each host and name."""

import hmac
import json
import secrets
from contextlib import suppress
from pathlib import Path

import filelock
import msgspec

from nlk_client.folders import write_private
from nlk_net.protocol.replies import Challenge
from nlk_net.protocol.requests import Prove

FORMAT = 1


class _KeyFile(msgspec.Struct):
    version: int
    secret: str


def load_secret(path: Path) -> bytes | None:
    """Made on first use. None if the file cannot be used, in which case it is left as it is."""
    with suppress(OSError, ValueError, msgspec.MsgspecError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(path.with_suffix(".lock"), timeout=5, mode=0o600):
            if not path.exists():
                write_private(
                    path, msgspec.json.encode(_KeyFile(FORMAT, secrets.token_hex(32))), durable=True
                )
        saved = msgspec.convert(json.loads(path.read_bytes()), _KeyFile)
        return bytes.fromhex(saved.secret) if saved.version == FORMAT and saved.secret else None
    return None


def prove(secret: bytes, name: str, challenge: Challenge, fingerprint: str) -> Prove:
    # Slow to import, and a client that resumes with its token never needs it.
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    seed = hmac.digest(secret, f"{challenge.host}:{name.casefold()}".encode(), "sha256")
    key = Ed25519PrivateKey.from_private_bytes(seed)
    signature = key.sign(challenge.text_to_sign(fingerprint))
    return Prove(key.public_key().public_bytes_raw().hex(), signature.hex(), fingerprint)

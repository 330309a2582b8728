"""The keys of a player's accounts.

A player has no password. Their machine keeps one random secret, and derives from it a separate
Ed25519 signing key for each host and name. A host knows an account by its public key, and the
player signs in by signing the host's challenge. So a host learns nothing that works at another
host, two hosts cannot tell that they have the same player, and copying one file makes a player
the same person on another machine.
"""

import hashlib
import hmac

from nlk_net.protocol.replies import Challenge
from nlk_net.protocol.requests import Prove


def prove(secret: bytes, name: str, challenge: Challenge, fingerprint: str) -> Prove:
    """Sign a host's challenge with the key for that host and name."""
    # The cryptography package is slow to import, and a guest never needs it.
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    key = Ed25519PrivateKey.from_private_bytes(_seed(secret, name, challenge.host))
    signature = key.sign(challenge.text_to_sign(fingerprint))
    return Prove(key.public_key().public_bytes_raw().hex(), signature.hex(), fingerprint)


def account_label(secret: bytes, name: str, host_id: str) -> str:
    """Return a text that tells this account from any other, and gives nothing away."""
    return hashlib.sha256(_seed(secret, name, host_id)).hexdigest()[:16]


def _seed(secret: bytes, name: str, host_id: str) -> bytes:
    return hmac.digest(secret, f"{host_id}:{name.casefold()}".encode(), "sha256")

"""The keys of a player's accounts.

A player has no password. Their machine keeps one random secret, and derives from it a separate
Ed25519 signing key for each host and name. A host knows an account by its public key, and the
player signs in by signing the host's challenge. So a host learns nothing that works at another
host, two hosts cannot tell that they have the same player, and copying one file makes a player
the same person on another machine.
"""

import hmac

from nlk_net.protocol.replies import Challenge
from nlk_net.protocol.requests import Prove


def prove(secret: bytes, name: str, challenge: Challenge, fingerprint: str) -> Prove:
    """Sign a host's challenge with the key for that host and name."""
    # This is slow to import, and a client that resumes with its token never needs it.
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    seed = hmac.digest(secret, f"{challenge.host}:{name.casefold()}".encode(), "sha256")
    key = Ed25519PrivateKey.from_private_bytes(seed)
    signature = key.sign(challenge.text_to_sign(fingerprint))
    return Prove(key.public_key().public_bytes_raw().hex(), signature.hex(), fingerprint)

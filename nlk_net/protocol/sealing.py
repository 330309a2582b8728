"""Sending a token so that only the host that issued it can read it.

A host's id is public, so any peer can claim it. What only the true host has is the hash of the
token, which it keeps in place of the token. The first half of that hash tells the host which token
is meant, and the whole hash is the key under which the token is encrypted. The host decrypts the
token and checks its hash, so a copy of the store still lets nobody resume a player.

The text of the challenge goes into the encryption. A sealed token is therefore good for one
connection, and under TLS for one certificate.
"""

import hmac

from nlk_net.game.shuffle import digest

_ID_DIGITS = 32


def id_of(token_hash: str) -> str:
    """Return the part of a token's hash that may be shown to anybody."""
    return token_hash[:_ID_DIGITS]


def seal(token: str, challenge_text: bytes) -> tuple[str, str]:
    """Return the `token_id` and the `sealed_token` of a `prove`."""
    token_hash = digest(token)
    return id_of(token_hash), _masked(token.encode(), token_hash, challenge_text).hex()


def unseal(sealed_token: str, token_hash: str, challenge_text: bytes) -> str | None:
    """Return the token that has this hash, or None if that is not what was sealed."""
    try:
        token = _masked(bytes.fromhex(sealed_token), token_hash, challenge_text).decode()
    except ValueError:
        return None
    return token if hmac.compare_digest(digest(token), token_hash) else None


def _masked(data: bytes, token_hash: str, challenge_text: bytes) -> bytes:
    mask = hmac.digest(token_hash.encode(), challenge_text, "sha256")
    # A host that accepts sealed tokens issues none that is longer than the mask.
    return bytes(byte ^ mask_byte for byte, mask_byte in zip(data, mask, strict=False))

"""A shuffle that the host commits to, the players cut, and anybody can check afterwards.

Before a game the host publishes the digest of a secret. Each player may then add a text of their
own, called a cut. The order of the deck follows from the secret and all the cuts, so nobody can
choose it alone. When the game ends, the host reveals the secret.
"""

from collections.abc import Sequence
from hashlib import sha256

from nlk_net.game.cards import Card, pack


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def shuffled(secret: str, cuts: Sequence[str]) -> list[Card]:
    """Return the deck, top card first. `cuts` has a text for each seat, which may be empty."""
    key = digest(":".join([secret, *cuts]))
    return sorted(pack(len(cuts)), key=lambda card: digest(f"{key}:{card}"))

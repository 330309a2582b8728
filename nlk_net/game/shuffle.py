"""A shuffle that the host commits to, the players cut, and anybody can check afterwards."""

from collections.abc import Sequence
from hashlib import sha256

from nlk_net.game.cards import Card, pack


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def shuffled(secret: str, cuts: Sequence[str]) -> list[Card]:
    """The deck, top card first, for one cut per seat ("" for none)."""
    key = digest(":".join([secret, *cuts]))
    return sorted(pack(len(cuts)), key=lambda card: digest(f"{key}:{card}"))

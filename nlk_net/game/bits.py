"""Sets of cards as integers, with one bit a card, in card order.

Searches and arenas spend their time asking which cards of a hand can be played. With bits that is
one `&`, and the same few answers come up so often that their moves are worth remembering.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TypeAlias

from nlk_net.game.cards import CARDS, ORDER, RANK, SUIT, SUITS, Card, beats
from nlk_net.game.moves import Move

Bits: TypeAlias = int

BIT = {card: 1 << place for card, place in ORDER.items()}


def bits_of(cards: Iterable[Card]) -> Bits:
    return sum(map(BIT.__getitem__, cards))


def _lister(names: Iterable[str], *last: str) -> Callable[[Bits], tuple[str, ...]]:
    """A function that gives the name of each card in a set, in card order, and then `last`."""
    name_of = dict(zip(BIT.values(), names, strict=True))

    @lru_cache(maxsize=2048)
    def listed(bits: Bits) -> tuple[str, ...]:
        found = []
        while bits:
            lowest = bits & -bits
            found.append(name_of[lowest])
            bits ^= lowest
        return (*found, *last)

    return listed


cards_in = _lister(CARDS)
leads = _lister(f"lead {card}" for card in CARDS)
answers = _lister((f"beat {card}" for card in CARDS), "take")
throws = _lister((f"throw {card}" for card in CARDS), "pass")

OF_SUIT = {suit: bits_of(card for card in CARDS if SUIT[card] == suit) for suit in SUITS}
_OF_RANK = {card: 0b1111 << 4 * RANK[card] for card in CARDS}
SAME_RANK = {BIT[card]: bits for card, bits in _OF_RANK.items()}

# For each move that lays a card: the card, its bit, and all four of its rank.
LAID: dict[Move, tuple[Card, Bits, Bits]] = {
    f"{verb} {card}": (card, BIT[card], _OF_RANK[card])
    for verb in ("lead", "beat", "throw")
    for card in CARDS
}


@lru_cache
def beaters(trump: str) -> dict[Bits, Bits]:
    """For each card, those that beat it."""
    return {BIT[low]: bits_of(card for card in CARDS if beats(card, low, trump)) for low in CARDS}

"""Sets of cards as integers, with one bit a card, in card order.

Searches and arenas spend their time asking which cards of a hand can be played. With bits that is
one `&`, and the moves are then looked up a byte at a time.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import TypeAlias

from nlk_net.game.cards import CARDS, ORDER, RANK, SUIT, SUITS, Card, beats
from nlk_net.game.moves import Move

Bits: TypeAlias = int

BIT = {card: 1 << place for card, place in ORDER.items()}


def bits_of(cards: Iterable[Card]) -> Bits:
    return sum(map(BIT.__getitem__, cards))


def _names_of(names: Sequence[str], *last: str) -> Callable[[Bits], tuple[str, ...]]:
    """A function that gives the name of each card in a set, in card order, and then `last`."""
    t0, t1, t2, t3, t4, t5, t6 = (_subsets(names[start : start + 8]) for start in range(0, 52, 8))

    def listed(bits: Bits) -> tuple[str, ...]:
        b0, b1, b2, b3, b4, b5, b6 = bits.to_bytes(7, "little")
        return t0[b0] + t1[b1] + t2[b2] + t3[b3] + t4[b4] + t5[b5] + t6[b6] + last

    return listed


def _subsets(names: Sequence[str]) -> list[tuple[str, ...]]:
    """Every subset, so that the bits of its index say which names it holds."""
    subsets: list[tuple[str, ...]] = [()]
    for name in names:
        subsets += [(*subset, name) for subset in subsets]
    return subsets


cards_in = _names_of(CARDS)
leads = _names_of([f"lead {card}" for card in CARDS])
# These sets are small, so the same ones come up again and again.
answers = lru_cache(2048)(_names_of([f"beat {card}" for card in CARDS], "take"))
throws = lru_cache(2048)(_names_of([f"throw {card}" for card in CARDS], "pass"))

OF_SUIT = {suit: bits_of(card for card in CARDS if SUIT[card] == suit) for suit in SUITS}
_OF_RANK = {card: 0b1111 << 4 * RANK[card] for card in CARDS}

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

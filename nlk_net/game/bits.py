"""Sets of cards as integers.

Each card has one bit, in card order: 2C is the lowest bit, then 2D, 2H, 2S, 3C and so on up to AS.
A hand is the sum of its cards' bits. Searches and arenas spend their time asking which cards of a
hand can be played, and with bits that is one `&`: `hand & beaters(trump)[attack]`. Since lower
ranks have lower bits, the lowest card of a set is `cards & -cards`, and `cards & (cards - 1)` is
the set without it.

To turn a set back into cards or moves, we look up each of its seven bytes in a table.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import TypeAlias

from nlk_net.game.cards import CARDS, ORDER, RANK, SUIT, SUITS, Card, beats
from nlk_net.game.moves import CARD_VERBS, Move

Bits: TypeAlias = int

BIT = {card: 1 << place for card, place in ORDER.items()}


def bits_of(cards: Iterable[Card]) -> Bits:
    return sum(map(BIT.__getitem__, cards))


def lowest_card(cards: Bits) -> Bits:
    """Return the set that holds only the lowest of these cards. It is empty if they are."""
    return cards & -cards


def lowest_number(bits: int) -> int:
    """Return the place of the lowest bit. For a set of cards, that is a place in `CARDS`."""
    return lowest_card(bits).bit_length() - 1


def _lister(names: Sequence[str], *last: str) -> Callable[[Bits], tuple[str, ...]]:
    """Return a function that lists the name of each card in a set, and then `last`."""
    tables = [_subsets(names[start : start + 8]) for start in range(0, len(CARDS), 8)]
    t0, t1, t2, t3, t4, t5, t6 = tables

    # The seven look-ups are written out, because they run for every move and a loop is slower.
    def list_names(bits: Bits) -> tuple[str, ...]:
        b0, b1, b2, b3, b4, b5, b6 = bits.to_bytes(7, "little")
        return t0[b0] + t1[b1] + t2[b2] + t3[b3] + t4[b4] + t5[b5] + t6[b6] + last

    return list_names


def _subsets(names: Sequence[str]) -> list[tuple[str, ...]]:
    """Return every subset, in such an order that the bits of its index say which names it holds."""
    subsets: list[tuple[str, ...]] = [()]
    for name in names:
        subsets += [(*subset, name) for subset in subsets]
    return subsets


cards_in = _lister(CARDS)
# These three give the legal moves of a player who can play a set of cards. The sets that beat or
# can be thrown in are small, so the same ones come up again and again.
leads = _lister([f"lead {card}" for card in CARDS])
answers = lru_cache(2048)(_lister([f"beat {card}" for card in CARDS], "take"))
throws = lru_cache(2048)(_lister([f"throw {card}" for card in CARDS], "pass"))

OF_SUIT = {suit: bits_of(card for card in CARDS if SUIT[card] == suit) for suit in SUITS}
# Each card maps to all four cards of its rank.
OF_RANK = {card: 0b1111 << (4 * RANK[card]) for card in CARDS}

# Each move that lays a card maps to the card, its bit, and all four cards of its rank.
LAID: dict[Move, tuple[Card, Bits, Bits]] = {
    f"{verb} {card}": (card, BIT[card], OF_RANK[card]) for verb in CARD_VERBS for card in CARDS
}


@lru_cache
def beaters(trump: str) -> dict[Bits, Bits]:
    """Return, for each card's bit, the set of the cards that beat it."""
    return {BIT[low]: bits_of(card for card in CARDS if beats(card, low, trump)) for low in CARDS}

"""Cards and packs. A card is its own notation: rank, then suit, as in "10H"."""

from collections.abc import Iterable
from typing import TypeAlias

Card: TypeAlias = str

RANKS = ("2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A")
SUITS = ("C", "D", "H", "S")
CARDS = tuple(rank + suit for rank in RANKS for suit in SUITS)
ACE = len(RANKS) - 1

MIN_PLAYERS = 4
MAX_PLAYERS = 9

# Card order is by rank, and within a rank by suit. A rank is its place in `RANKS`.
ORDER = {card: place for place, card in enumerate(CARDS)}
RANK = {card: place // len(SUITS) for card, place in ORDER.items()}
SUIT = {card: card[-1] for card in CARDS}


def lowest_rank(players: int) -> int:
    """Return the pack's lowest rank. Nine players use every rank, and eight all but the twos."""
    return MAX_PLAYERS - players


def check_players(players: int) -> None:
    """Raise `ValueError` unless this many players can play."""
    if not MIN_PLAYERS <= players <= MAX_PLAYERS:
        raise ValueError(f"NLK is for {MIN_PLAYERS} to {MAX_PLAYERS} players, not {players}")


def pack(players: int) -> list[Card]:
    """Return the cards that this many players use, in card order."""
    check_players(players)
    return list(CARDS[lowest_rank(players) * len(SUITS) :])


def in_order(cards: Iterable[Card]) -> list[Card]:
    return sorted(cards, key=ORDER.__getitem__)


def beats(card: Card, attack: Card, trump: str) -> bool:
    if SUIT[card] == SUIT[attack]:
        return RANK[card] > RANK[attack]
    return SUIT[card] == trump

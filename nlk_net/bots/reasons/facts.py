"""What can be said of a move. "The player" is whoever makes it.

A reason is a row of facts, which are read in order. Each is about the position just after the move,
until a `Line` plays on from there. The facts after that are about that line, and the position at
its end. A second line starts again from the position just after the move.
"""

from dataclasses import dataclass, fields
from typing import Literal, NamedTuple, TypeAlias

from nlk_net.game import Card, Move
from nlk_net.game.cards import ORDER

Cards: TypeAlias = tuple[Card, ...]


class Step(NamedTuple):
    seat: int
    move: Move


# These facts are about the cards of phase one.


@dataclass(frozen=True)
class Gift:
    """The card goes to this seat, which then holds so many cards.

    `role` says what that seat is to the player when phase two begins.
    """

    seat: int
    card: Card
    count: int
    role: Literal["attacker", "defender", "neither"]


@dataclass(frozen=True)
class Stays:
    """The card is on top of the player's stack, which has so many cards."""

    card: Card
    count: int


# These facts are about what the move does to the player's hand.


@dataclass(frozen=True)
class LastCard:
    """The player has no card left."""


@dataclass(frozen=True)
class Takes:
    """The player has taken these cards, and so does not get the attack."""

    cards: Cards


@dataclass(frozen=True)
class Keeps:
    """The player still holds this card."""

    card: Card


@dataclass(frozen=True)
class TakesInTime:
    """The player has taken, so that nobody can throw in, and still holds this card."""

    card: Card


@dataclass(frozen=True)
class KeepsSet:
    """The player still holds these cards, which are of one rank."""

    cards: Cards


@dataclass(frozen=True)
class SplitsSet:
    """The move lays this card, and leaves the player with `other` as their only one of its rank."""

    card: Card
    other: Card


@dataclass(frozen=True)
class SpendsTrump:
    """The move lays this trump, and the player has so many trumps left."""

    card: Card
    left: int


@dataclass(frozen=True)
class KeepsTrump:
    card: Card


@dataclass(frozen=True)
class SpendsAnswer:
    """The move lays the player's only card that beats `threat`, which that seat holds."""

    card: Card
    seat: int
    threat: Card


@dataclass(frozen=True)
class KeepsAnswer:
    """The player still holds a card that beats `threat`, which that seat holds."""

    card: Card
    seat: int
    threat: Card


@dataclass(frozen=True)
class KeepsWeakCard:
    """The player still holds this card, which beats no card that another player holds."""

    card: Card


@dataclass(frozen=True)
class ShedsWeakCard:
    """The move lays this card, which beats no card that another player holds."""

    card: Card


# These facts are about the very next move.


@dataclass(frozen=True)
class CannotBeat:
    """The defender in this seat has to take the card."""

    seat: int
    card: Card


@dataclass(frozen=True)
class CanBeat:
    """The defender in this seat can beat the card with exactly these answers."""

    seat: int
    card: Card
    answers: Cards


@dataclass(frozen=True)
class NeedsTrump:
    """The card is no trump, and the defender in this seat can beat it, but only with a trump."""

    seat: int
    card: Card


@dataclass(frozen=True)
class FollowsUp:
    """The defender in this seat can beat the attack, and however they do, this card can follow."""

    seat: int
    card: Card


@dataclass(frozen=True)
class NoFollowUp:
    """The defender in this seat can beat it with the card, and the player cannot throw in then."""

    seat: int
    answer: Card


@dataclass(frozen=True)
class NoThrowIn:
    """The player has beaten a card, and the bout is over since nobody can throw in."""


@dataclass(frozen=True)
class UnbeatableThrowIn:
    """This seat can throw in the card, if those before it pass, and the player cannot beat it."""

    seat: int
    card: Card


# These facts are about what can be forced before the bout ends.


@dataclass(frozen=True)
class ForcingThrowIn:
    """This seat can throw in the card. The player can beat it, but can then be made to take."""

    seat: int
    card: Card


@dataclass(frozen=True)
class HoldsBout:
    """The defender in this seat need not take in this bout, whatever all the others do."""

    seat: int


@dataclass(frozen=True)
class ForcesTake:
    """The player can make the defender in this seat take, whatever all the others do."""

    seat: int


@dataclass(frozen=True)
class GoesOut:
    """This seat can be rid of all its cards in this bout, whatever all the others do."""

    seat: int


@dataclass(frozen=True)
class KeptIn:
    """The player can see to it that this seat still has cards when the bout ends."""

    seat: int


@dataclass(frozen=True)
class EndsWithAtMost:
    """The player can end the bout with no more cards than this, whatever the others do."""

    count: int


@dataclass(frozen=True)
class EndsWithAtLeast:
    """The others can see to it that the player ends the bout with no fewer cards than this."""

    count: int


# A line, and the facts that may follow it.


@dataclass(frozen=True)
class Line:
    """These moves can follow. If the line is `forced`, nobody has any other.

    A long line is not `told` move by move. The facts after it say what matters in it.
    """

    steps: tuple[Step, ...]
    forced: bool
    told: bool = True


@dataclass(frozen=True)
class TakesLater:
    """In the line this seat attacks the player with the card, and they cannot beat it."""

    seat: int
    card: Card


@dataclass(frozen=True)
class BeatsLater:
    """In the line this seat attacks the player with `attack`, and they beat it with the card."""

    card: Card
    seat: int
    attack: Card


@dataclass(frozen=True)
class ThrowsLater:
    """In the line the player throws in this card."""

    card: Card


@dataclass(frozen=True)
class LosesWith:
    """The game is over, and the player has lost it with these cards."""

    cards: Cards


@dataclass(frozen=True)
class OutAfter:
    """The player has no cards left, and has taken so many times in the line."""

    takes: int


@dataclass(frozen=True)
class IsOut:
    """This seat has no cards left."""

    seat: int


@dataclass(frozen=True)
class Loses:
    """The game is over, and the player has lost it."""


@dataclass(frozen=True)
class AttacksNext:
    """A bout is about to begin between these two seats."""

    attacker: int
    defender: int


@dataclass(frozen=True)
class CannotAnswer:
    """The defender of the coming bout can beat none of these cards of its attacker."""

    defender: int
    cards: Cards


@dataclass(frozen=True)
class AnswersAll:
    """The defender of the coming bout can beat whichever card its attacker leads."""

    defender: int


@dataclass(frozen=True)
class Duel:
    """Only the player and this seat are left, with these hands, and a bout is about to begin.

    The duel is `safe` if the player can avoid losing it. Otherwise that seat can make them lose.
    """

    seat: int
    own: Cards
    other: Cards
    leads: bool  # The player attacks first.
    safe: bool


Fact: TypeAlias = (
    Gift
    | Stays
    | LastCard
    | Takes
    | Keeps
    | TakesInTime
    | KeepsSet
    | SplitsSet
    | SpendsTrump
    | KeepsTrump
    | SpendsAnswer
    | KeepsAnswer
    | KeepsWeakCard
    | ShedsWeakCard
    | CannotBeat
    | CanBeat
    | NeedsTrump
    | FollowsUp
    | NoFollowUp
    | NoThrowIn
    | UnbeatableThrowIn
    | ForcingThrowIn
    | HoldsBout
    | ForcesTake
    | GoesOut
    | KeptIn
    | EndsWithAtMost
    | EndsWithAtLeast
    | Line
    | TakesLater
    | BeatsLater
    | ThrowsLater
    | LosesWith
    | OutAfter
    | IsOut
    | Loses
    | AttacksNext
    | CannotAnswer
    | AnswersAll
    | Duel
)
Reason: TypeAlias = tuple[Fact, ...]


class Reasons(NamedTuple):
    """What the played move allows, and what a better one keeps or prevents."""

    played: Reason
    better: Reason


def cards_named(fact: Fact) -> set[Card]:
    """Return every card that the words for this fact may name."""
    if isinstance(fact, Line):
        return {step.move.partition(" ")[2] for step in fact.steps} & ORDER.keys()
    named: set[object] = set()
    for field in fields(fact):
        value = getattr(fact, field.name)
        named.update(value if isinstance(value, tuple) else [value])
    return {card for card in ORDER if card in named}

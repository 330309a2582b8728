"""The rules of one table, a topic at a time, with examples in cards.

Each sentence is chosen by the house rules, so none needs a correction beside it. The sheet that
`rules` opens has all topics, and a lesson at the table is one of them.
"""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Literal

from nlk_client.i18n import tr
from nlk_net.game import Card, Rules
from nlk_net.game.cards import pack
from nlk_net.game.seats import CLOCKWISE, phase_one_step


class Topic(StrEnum):
    GOAL = auto()
    DRAWING = auto()
    FITTING = auto()
    GIVING = auto()
    OWN_TOP_CARD = auto()
    TURNS = auto()
    TRUMPS = auto()
    ATTACKING = auto()
    BEATING = auto()
    TAKING = auto()
    THROWING = auto()
    DISCARDING = auto()
    GOING_OUT = auto()
    DEALING = auto()


@dataclass(frozen=True)
class Illustration:
    """Cards that lie on the table, and perhaps a card that is played on them."""

    lying: list[Card]
    played: Card | None
    caption: str
    verdict: Literal["allowed", "forbidden", ""] = ""


def sections() -> dict[str, list[Topic]]:
    """Return the topics of the sheet under their headings."""
    return {
        tr("The goal"): [Topic.GOAL],
        tr("Phase one: build stacks"): [
            Topic.DRAWING,
            Topic.FITTING,
            Topic.GIVING,
            Topic.OWN_TOP_CARD,
            Topic.TURNS,
            Topic.TRUMPS,
        ],
        tr("Phase two: shed your cards"): [
            Topic.ATTACKING,
            Topic.BEATING,
            Topic.TAKING,
            Topic.THROWING,
            Topic.DISCARDING,
        ],
        tr("The end"): [Topic.GOING_OUT, Topic.DEALING],
    }


def rule_text(topic: Topic, rules: Rules) -> str:
    """Return the sentences on one topic, as it is under these rules."""
    return " ".join(_SENTENCES[topic](rules))


def illustrations(topic: Topic, rules: Rules, players: int) -> list[Illustration]:
    """Return the examples for a topic, in cards of the pack for that many players."""
    hearts = [card for card in pack(players) if card.endswith("H")]
    match topic:
        case Topic.GOAL:
            caption = tr("The ranks for {n} players, from low to high", n=players)
            return [Illustration(hearts, None, caption)]
        case Topic.FITTING:
            on_an_ace = Illustration(["AS"], hearts[0], tr("nothing fits an ace"), "forbidden")
            if rules.ace_wraps:
                on_an_ace = Illustration(["AS"], hearts[0], tr("the lowest on an ace"), "allowed")
            return [
                Illustration(["8H"], "9C", tr("one rank above"), "allowed"),
                Illustration(["8H"], "10H", tr("two ranks above"), "forbidden"),
                on_an_ace,
            ]
        case Topic.TRUMPS:
            return [Illustration(["QC"], None, tr("With this last card, clubs are trumps."))]
        case Topic.BEATING:
            return [
                Illustration(["9H"], "JH", tr("higher, same suit"), "allowed"),
                Illustration(["9H"], "7C", tr("a trump, here clubs"), "allowed"),
                Illustration(["9H"], "AS", tr("another suit"), "forbidden"),
            ]
        case Topic.THROWING:
            return [
                Illustration(["9H", "JH"], "JS", tr("a jack is on the table"), "allowed"),
                Illustration(["9H", "JH"], "10S", tr("no 10 is on the table"), "forbidden"),
            ]
    return []


def _goal(_rules: Rules) -> list[str]:
    return [tr("Get rid of your cards. The last player who holds any loses, and all others win.")]


def _drawing(_rules: Rules) -> list[str]:
    return [
        tr("Everybody builds a stack, starting from one card."),
        tr("On your turn, draw a card from the face-down pile, the talon."),
    ]


def _fitting(rules: Rules) -> list[str]:
    fits = tr(
        "A card fits another player's stack if it is one rank above the top card, in any suit."
    )
    if rules.ace_wraps:
        return [fits, tr("The lowest rank fits an ace.")]
    return [fits]


def _giving(rules: Rules) -> list[str]:
    if rules.giving == "may":
        gift = tr("You may give away a card that fits, and then you draw again.")
    else:
        gift = tr("You must give away a card that fits, and then you draw again.")
    return [gift, tr("Any other card goes on your own stack, and ends your turn.")]


def _own_top_card(rules: Rules) -> list[str]:
    if rules.giving == "may":
        gift = tr("Before you draw, you may give away your own top card, if it fits.")
    else:
        gift = tr("Before you draw, you must give away your own top card, if it fits.")
    if rules.stack_gifts == "many":
        return [gift, tr("So it goes with the next one, for as long as they fit.")]
    return [gift]


def _turns(rules: Rules) -> list[str]:
    if phase_one_step(rules) == CLOCKWISE:
        order = tr("The player to the dealer's left begins, and turns pass clockwise.")
    elif rules.direction == "anticlockwise":
        order = tr("The player to the dealer's right begins, and turns pass anticlockwise.")
    else:
        order = tr("The player to the dealer's left begins, and turns pass anticlockwise.")
    return [order, tr("Every card is seen, so try to remember who gets which.")]


def _trumps(_rules: Rules) -> list[str]:
    return [
        tr("The talon's last card is always kept, and its suit becomes trumps."),
        tr("Whoever drew it attacks first."),
    ]


def _attacking(rules: Rules) -> list[str]:
    if rules.direction == "anticlockwise":
        attack = tr("The attacker leads any card at the next player anticlockwise, who defends.")
    else:
        attack = tr("The attacker leads any card at the next player clockwise, who defends.")
    return [tr("Your stack is now your hand."), attack]


def _beating(_rules: Rules) -> list[str]:
    return [
        tr("The defender beats a card with a higher one of its suit, or with a trump."),
        tr("Only a higher trump beats a trump."),
    ]


def _taking(rules: Rules) -> list[str]:
    if rules.take == "all":
        take = tr("A defender who cannot or will not beat a card takes every card on the table.")
    else:
        take = tr("A defender who cannot or will not beat a card takes that one card.")
    return [take, tr("The next player then attacks.")]


def _throwing(rules: Rules) -> list[str]:
    if rules.throw_limit == "holding":
        limit = tr("An attack has at most one card for each player who is still in.")
    else:
        limit = tr("An attack has at most one card for each player at the table.")
    return [
        tr("Once a card is beaten, the others may throw in a rank that is on the table."),
        limit,
    ]


def _discarding(rules: Rules) -> list[str]:
    if rules.take == "all":
        discard = tr("If all cards are beaten, they leave the game.")
    else:
        discard = tr("Beaten cards leave the game, with those that beat them.")
    return [discard, tr("A defender who has beaten them all attacks next.")]


def _going_out(_rules: Rules) -> list[str]:
    return [
        tr("A player with no cards left is out, and safe."),
        tr("The last one with cards loses. If the last ones go out together, nobody does."),
    ]


def _dealing(rules: Rules) -> list[str]:
    if rules.next_dealer == "loser":
        next_dealer = tr("After that, the loser deals.")
    else:
        next_dealer = tr("After each game the deal moves clockwise.")
    return [tr("The first dealer is drawn by lot."), next_dealer]


_SENTENCES = {
    Topic.GOAL: _goal,
    Topic.DRAWING: _drawing,
    Topic.FITTING: _fitting,
    Topic.GIVING: _giving,
    Topic.OWN_TOP_CARD: _own_top_card,
    Topic.TURNS: _turns,
    Topic.TRUMPS: _trumps,
    Topic.ATTACKING: _attacking,
    Topic.BEATING: _beating,
    Topic.TAKING: _taking,
    Topic.THROWING: _throwing,
    Topic.DISCARDING: _discarding,
    Topic.GOING_OUT: _going_out,
    Topic.DEALING: _dealing,
}

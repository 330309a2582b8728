"""The rules, told to a player."""

from nlk_client.i18n import tr
from nlk_net.game import Rules
from nlk_net.game.rules import changed_options
from nlk_net.text import mark

_ONE_SCREEN = mark("""\
NLK: be rid of your cards. Whoever is left holding some loses.
Ranks go 2 3 4 5 6 7 8 9 10 J Q K A; four players use 7 to A, more add ranks.

Phase one: build stacks (anticlockwise). Everybody starts with one card.
A card FITS another player's stack if it is one rank above its top card, of
any suit. Nothing fits an ace. On your turn:
  1. If your own top card fits, give it away.
  2. Draw from the talon (the face-down pile). If it fits, give it and redraw.
  3. If it does not, keep it on your stack. Your turn is over.
The talon's last card is always kept, and its suit is trumps.
Every card is seen face up, so remember who got what.

Phase two: shed your stack, now your hand (clockwise). In each bout:
  1. The attacker leads any card at the next player, the defender.
  2. The defender BEATS it, with a higher card of its suit or with a trump
     (a trump needs a higher one), or else TAKES it and is skipped.
  3. Once it is beaten, the others may THROW IN a card of a rank on the table,
     which is beaten or taken in turn; at most as many cards as players.
  4. Beaten pairs are discarded. A defender who beat them all attacks next.
Whoever drew the last card attacks first. With no cards left, you are safe.""")

_MEANINGS = {
    "giving=may": mark("you may draw or keep instead of giving"),
    "stack_gifts=many": mark("you give from your stack for as long as its top card fits"),
    "ace_wraps=true": mark("the lowest rank fits an ace"),
    "direction=clockwise": mark("both phases go clockwise"),
    "direction=anticlockwise": mark("both phases go anticlockwise"),
    "throw_limit=holding": mark("the limit on attacking cards counts only players who are not out"),
    "take=all": mark("a defender who takes picks up the whole table"),
    "next_dealer=loser": mark("the loser deals next"),
}


def one_screen() -> list[str]:
    return tr(_ONE_SCREEN).splitlines()


def house_rules(rules: Rules) -> list[str]:
    """A line for each option that differs from the standard game."""
    return [
        tr("House rule {option}: {meaning}.", option=option, meaning=tr(_MEANINGS[option]))
        for option in changed_options(rules.options())
    ]


def all_house_rules() -> list[tuple[str, str]]:
    return [(option, tr(meaning)) for option, meaning in _MEANINGS.items()]

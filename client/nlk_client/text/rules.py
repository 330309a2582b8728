"""The standard rules in one screen, and the words for the house rules."""

from nlk_client.i18n import tr
from nlk_client.text.notation import as_latin_keys
from nlk_net.game import Rules
from nlk_net.game.rules import changed_options
from nlk_net.text import mark

_ONE_SCREEN = mark("""\
NLK: be rid of your cards. Whoever is left holding some loses.
Ranks go 2 3 4 5 6 7 8 9 10 J Q K A; four players use 7 to A, more add ranks.

Phase one: build stacks (anticlockwise). Everybody starts with one card.
The player to the dealer's left begins.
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
Whoever drew the last card attacks first. With no cards left, you are safe.
The first dealer is drawn by lot. After each game the deal moves clockwise.""")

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

# Each option has words for what it is about, and then for each of its values.
_WORDS = {
    "giving": (mark("Giving a card that fits"), mark("compulsory"), mark("optional")),
    "stack_gifts": (mark("Gifts from your stack"), mark("one a turn"), mark("as many as fit")),
    "ace_wraps": (mark("On an ace"), mark("nothing fits"), mark("the lowest rank fits")),
    "direction": (
        mark("Direction of play"),
        mark("turns in phase two"),
        mark("clockwise"),
        mark("anticlockwise"),
    ),
    "throw_limit": (
        mark("Most cards in an attack"),
        mark("one for each player"),
        mark("one for each still in"),
    ),
    "take": (mark("A defender takes"), mark("the unbeaten card"), mark("the whole table")),
    "next_dealer": (mark("The next dealer"), mark("the next player"), mark("the loser")),
}
_SHORT = {
    "giving=may": mark("giving optional"),
    "stack_gifts=many": mark("many gifts"),
    "ace_wraps=true": mark("aces wrap"),
    "direction=clockwise": mark("clockwise"),
    "direction=anticlockwise": mark("anticlockwise"),
    "throw_limit=holding": mark("smaller attacks"),
    "take=all": mark("take all"),
    "next_dealer=loser": mark("loser deals"),
}
# A player can type a table's settings in English, or by the translations of these words.
_TYPED_WORDS = (
    *(mark("players"), mark("any"), mark("match")),
    *(mark("giving"), mark("must"), mark("may")),
    *(mark("stack_gifts"), mark("one"), mark("many")),
    *(mark("ace_wraps"), mark("false"), mark("true")),
    *(mark("direction"), mark("mixed"), mark("clockwise"), mark("anticlockwise")),
    *(mark("throw_limit"), mark("seated"), mark("holding")),
    *(mark("take"), mark("unbeaten"), mark("all")),
    *(mark("next_dealer"), mark("loser")),
)


def typed_word(english: str) -> str:
    """Return how the name or the value of a setting is typed in the player's language."""
    return tr(english) if english in _TYPED_WORDS else english


def typed_option(option: str) -> str:
    """Return an option such as "take=all" as it is typed in the player's language."""
    return "=".join(map(typed_word, option.split("=")))


def read_typed_word(typed: str) -> str:
    """Return the English name or value of a setting, for one that was typed in either language."""
    word = typed.strip().lower()
    for english in _TYPED_WORDS:
        if word == tr(english):
            return english
    return as_latin_keys(word)


def option_words(name: str) -> list[str]:
    """Return the title of a rule option, followed by the words for each of its values."""
    return [tr(words) for words in _WORDS[name]]


def in_short(rules: Rules) -> str:
    """Return the house rules in a few words each, or "" for the standard game."""
    return ", ".join(tr(_SHORT[option]) for option in changed_options(rules.options()))


def one_screen() -> list[str]:
    """Return the standard rules, as lines that fit a terminal of 80 by 24."""
    return tr(_ONE_SCREEN).splitlines()


def house_rules(rules: Rules) -> list[str]:
    """Return a line for each option that differs from the standard game."""
    return [house_rule(option) for option in changed_options(rules.options())]


def house_rule(option: str) -> str:
    """Return a sentence on a house rule, which is given as it is typed: "take=all"."""
    return tr("House rule: {meaning}.", meaning=tr(_MEANINGS[option]))

"""The rules, told to a player: in one screen, or each when it first matters in a guided game."""

import re

from nlk_client.i18n import Phrase, later, tr
from nlk_client.state.game import GameState
from nlk_net.game import Rules, events
from nlk_net.game.rules import changed_options
from nlk_net.protocol.replies import Prompt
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


def option_words(name: str) -> list[str]:
    """Return the title of a rule option, followed by the words for each of its values."""
    return [tr(words) for words in _WORDS[name]]


def in_short(rules: Rules) -> str:
    """Return the house rules in a few words each, or "" for the standard game."""
    return ", ".join(tr(_SHORT[option]) for option in changed_options(rules.options()))


def one_screen() -> list[str]:
    """Return the standard rules, as lines that fit a terminal of 80 by 24."""
    return tr(_ONE_SCREEN).splitlines()


def paragraphs() -> list[str]:
    """Return the standard rules as paragraphs, for a page that breaks the lines itself."""
    blank_line = r"\n\n"
    before_numbered_item = r"\n(?= +\d\.)"
    between_sentences = r"(?<=\.)\n(?=\S)"
    breaks = f"{blank_line}|{before_numbered_item}|{between_sentences}"
    return [" ".join(part.split()) for part in re.split(breaks, tr(_ONE_SCREEN))]


def house_rules(rules: Rules) -> list[str]:
    """Return a line for each option that differs from the standard game."""
    return [house_rule(option) for option in changed_options(rules.options())]


def house_rule(option: str) -> str:
    """Return a sentence on a house rule, which is given as it is typed: "take=all"."""
    return tr("House rule {option}: {meaning}.", option=option, meaning=tr(_MEANINGS[option]))


# This seed gives a short game, in which a learner who follows the suggestions meets every lesson
# and does not lose.
SEED = "lesson 185"

# A lesson follows the event that it is named after. One that ends in "?" comes before a choice.
LESSONS = {
    "dealt": mark(
        "Welcome! In NLK, whoever is left holding cards loses. In phase one everybody builds a "
        "stack, starting from one card. In phase two you get rid of it."
    ),
    "kept": mark(
        "The face-down pile in the middle is the talon. On your turn you draw its top card. One "
        "that fits nobody stays on your own stack, and the turn passes anticlockwise."
    ),
    "draw?": mark(
        "Your turn: draw from the talon, the face-down pile in the middle. In other games this "
        "is done for you, as there is no choice."
    ),
    "gave": mark(
        "A card fits a stack whose top card is one rank lower, in any suit. Such a card must be "
        "given away, and then you draw again. Nothing fits an ace."
    ),
    "gave own": mark(
        "Before drawing, you also give away your own top card if it fits. Every card is seen, so "
        "try to remember where the high ones go."
    ),
    "give?": mark(
        "This card fits more than one stack, so you choose. Moves with no choice are made for "
        "you. Enter always plays the suggested move."
    ),
    "trump": mark(
        "The talon's last card makes its suit trumps. Your stack is now your hand. Play turns "
        "clockwise: each attacker leads a card at the next player."
    ),
    "beat": mark(
        "The defender beats a card with a higher one of its suit, or with a trump. A trump is "
        "beaten only by a higher trump."
    ),
    "threw": mark(
        "Once a card is beaten, the others may throw in one of a rank already on the table, up to "
        "as many cards as there are players."
    ),
    "discarded": mark(
        "Beaten pairs are discarded. A defender who has beaten everything attacks next."
    ),
    "took": mark(
        "A defender who cannot or will not beat a card takes it, and misses the next attack."
    ),
    "lead?": mark("You attack. Lead any card: low ones are the hardest to get rid of later."),
    "take?": mark("You defend. Beat the card as cheaply as you can, and save your trumps."),
    "pass?": mark("You hold a rank that is on the table. Throwing it in is a free way to shed it."),
    "out": mark("A player with no cards left is out, and safe."),
    "ended": mark(
        "That is the whole game. After each `nlk play`, a review shows you the moves that mattered."
    ),
}


# At a real table there may be no keyboard, and the next game is at hand, so two lessons differ.
_AT_A_TABLE = {topic: text for topic, text in LESSONS.items() if topic != "ended"} | {
    "give?": mark(
        "This card fits more than one stack, so you choose. Moves with no choice are made for you."
    )
}


class Lessons:
    """The lessons of a guided game. Each is given once, when its topic first comes up."""

    def __init__(self, *, guided: bool = True) -> None:
        self.given: set[str] = set()
        self._texts = LESSONS if guided else _AT_A_TABLE

    def after(self, event: events.Event, game: GameState) -> Phrase | None:
        """Return a new lesson on an event that `game` has just applied, or None."""
        topic = type(event).__name__.lower()
        if isinstance(event, events.Gave) and game.gave_own and "gave" in self.given:
            topic = "gave own"
        return self._once(topic)

    def before(self, prompt: Prompt) -> Phrase | None:
        """Return a new lesson on the choice that the player is about to make, or None."""
        if prompt.legal == ("draw",):
            return self._once("draw?")
        if prompt.view.phase == 1:
            return self._once("give?")
        if prompt.legal[-1] == "take":
            return self._once("take?")
        if prompt.legal[-1] == "pass":
            return self._once("pass?")
        return self._once("lead?")

    def _once(self, topic: str) -> Phrase | None:
        if topic in self.given or topic not in self._texts:
            return None
        self.given.add(topic)
        return later(self._texts[topic])

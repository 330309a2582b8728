"""Moves, and why one is not legal. A move is text: a verb, then perhaps a card or a seat."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from nlk_net.game.cards import ORDER, Card
from nlk_net.game.view import View
from nlk_net.text import Say

Move: TypeAlias = str

CARD_VERBS = ("lead", "beat", "throw")
BARE_VERBS = ("draw", "keep", "take", "pass")


def split(move: Move) -> tuple[str, str]:
    """Return the move's verb, and its card or seat, which is "" if it has neither."""
    verb, _, target = move.partition(" ")
    return verb, target


def card_verb(legal: Sequence[Move]) -> str:
    """Return the verb for playing a card, at a turn of phase two with these legal moves."""
    return {"take": "beat", "pass": "throw"}.get(legal[-1], "lead")


Show: TypeAlias = Callable[[Card], str]  # It spells a card for the reader.


def why_illegal(
    move: Move, legal: Sequence[Move], view: View, show: Show = str, say: Say = str.format
) -> str:
    """Return a sentence that tells a player why `move` is not among the `legal` ones."""
    if not legal:
        return say("The game is over.")
    verb, target = split(move)
    is_gift = verb == "give" and target in map(str, range(len(view.counts)))
    plays_card = verb in CARD_VERBS and target in ORDER
    if not (is_gift or plays_card or move in BARE_VERBS):
        return say("{text} is not a move.", text=repr(move[:40]))
    if view.phase == 1:
        if is_gift:
            return _why_no_gift(int(target), view, show, say)
        return _what_phase_one_expects(legal, view, show, say)
    return _why_not_in_bout(verb, target, view, show, say)


def _why_not_in_bout(verb: str, target: str, view: View, show: Show, say: Say) -> str:
    table = view.table or ()
    if not table:
        if verb != "lead":
            return say("You attack: lead any card.")
    elif len(table) % 2 == 1:
        if verb != "beat":
            return say("You defend: beat {card}, or take.", card=show(table[-1]))
    elif verb != "throw":
        return say("You may throw in a card, or pass.")
    if target not in view.hand:
        return say("You do not hold {card}.", card=show(target))
    if verb == "beat":
        return say("{card} does not beat {other}.", card=show(target), other=show(table[-1]))
    return say("{card} matches no rank on the table.", card=show(target))


def _why_no_gift(to: int, view: View, show: Show, say: Say) -> str:
    assert view.tops is not None
    if to == view.seat:
        return say("You cannot give a card to yourself.")
    if view.drawn and not view.talon:
        return say("The talon's last card is always kept.")
    if not view.tops[to]:
        return say("Nothing fits an empty stack.")
    if view.drawn:
        drawn, top = show(view.drawn), show(view.tops[to])
        return say("{card} is not one rank above {other}.", card=drawn, other=top)
    return say("You have no card to give onto {card} now.", card=show(view.tops[to]))


def _what_phase_one_expects(legal: Sequence[Move], view: View, show: Show, say: Say) -> str:
    assert view.tops is not None
    if view.drawn and "keep" in legal:
        return say("You drew {card}, and must place it first.", card=show(view.drawn))
    if "draw" in legal:
        return say("You have not drawn a card yet.")
    card = show(view.drawn or view.tops[view.seat])
    return say("{card} fits another stack, so you must give it.", card=card)

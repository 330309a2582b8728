"""Why a move is not legal, in words. It needs only what the player can see."""

from collections.abc import Callable, Sequence

from nlk_net.game.cards import ORDER, Card
from nlk_net.game.moves import BARE_VERBS, CARD_VERBS, Move, split
from nlk_net.game.view import View


def why_illegal(
    move: Move, legal: Sequence[Move], view: View, show: Callable[[Card], str] = str
) -> str:
    if not legal:
        return "The game is over."
    verb, target = split(move)
    is_gift = verb == "give" and target in map(str, range(len(view.counts)))
    if not (is_gift or move in BARE_VERBS or (verb in CARD_VERBS and target in ORDER)):
        return f"{move[:40]!r} is not a move."
    if view.phase == 1:
        if is_gift:
            return _why_no_gift(int(target), view, show)
        return _phase_one_duty(legal, view, show)
    table = view.table or ()
    if not table:
        expected, duty = "lead", "You attack: lead any card."
    elif len(table) % 2:
        expected, duty = "beat", f"You defend: beat {show(table[-1])}, or take."
    else:
        expected, duty = "throw", "You may throw in a card, or pass."
    if verb != expected:
        return duty
    if target not in view.hand:
        return f"You do not hold {show(target)}."
    if verb == "beat":
        return f"{show(target)} does not beat {show(table[-1])}."
    return f"{show(target)} matches no rank on the table."


def _why_no_gift(to: int, view: View, show: Callable[[Card], str]) -> str:
    assert view.tops is not None
    if to == view.seat:
        return "You cannot give a card to yourself."
    if view.drawn and not view.talon:
        return "The talon's last card is always kept."
    if not view.tops[to]:
        return "Nothing fits an empty stack."
    if view.drawn:
        return f"{show(view.drawn)} is not one rank above {show(view.tops[to])}."
    return f"You have no card to give onto {show(view.tops[to])} now."


def _phase_one_duty(legal: Sequence[Move], view: View, show: Callable[[Card], str]) -> str:
    assert view.tops is not None
    if view.drawn and "keep" in legal:
        return f"You drew {show(view.drawn)}, and must place it first."
    if "draw" in legal:
        return "You have not drawn a card yet."
    return f"{show(view.drawn or view.tops[view.seat])} fits another stack, so you must give it."

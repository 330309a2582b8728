"""A player's own move: what is asked, what each move is called, and a hint."""

from collections.abc import Sequence

from nlk_client.i18n import tr
from nlk_client.state.game import GameState
from nlk_client.text.style import Style
from nlk_net.game import Move
from nlk_net.game.moves import split, why_illegal
from nlk_net.protocol.replies import Prompt
from nlk_net.text import mark

VERBS = (
    mark("give"),
    mark("draw"),
    mark("keep"),
    mark("lead"),
    mark("beat"),
    mark("throw"),
    mark("take"),
    mark("pass"),
)


def task(legal: Sequence[Move], game: GameState, style: Style) -> str:
    """Return the question that asks the player for one of the legal moves."""
    if tuple(legal) == ("draw",):
        return tr("Your turn: draw a card from the talon.")
    if game.drawn:
        return tr("Where does {card} go?", card=style.card(game.drawn))
    if game.trump is None and game.seat is not None:
        top = style.card(game.hands[game.seat][-1])
        return tr("Your top card, {card}, fits. Where does it go?", card=top)
    if legal[-1] == "take":
        return tr("Beat {card}, or take:", card=style.card(game.table[-1]))
    if legal[-1] == "pass":
        return tr("THROW IN? Add a card to the attack, or pass:")
    return tr("Attack with any card:")


def describe(move: Move, game: GameState, style: Style) -> str:
    """Return the name of a move in a list of choices, such as "beat 9♠"."""
    verb, target = split(move)
    if verb == "give":
        seat = int(target)
        top = style.card(game.hands[seat][-1])
        return style.text(tr("give to {name} (on {card})", name=game.names[seat], card=top))
    word = tr(verb) if verb in VERBS else verb
    return f"{word} {style.card(target)}" if target else word


def hint_text(move: Move, reason: str, game: GameState, style: Style) -> str:
    return tr("Hint: {move}. {reason}", move=describe(move, game, style), reason=reason).strip()


def refusal(move: Move, prompt: Prompt, style: Style) -> str:
    """Return why the move is not legal, in the player's language."""
    return why_illegal(move, prompt.legal, prompt.view, style.card, tr)

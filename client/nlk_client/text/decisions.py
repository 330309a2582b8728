"""A player's own move: what is asked, what each move is called, and a hint."""

from collections.abc import Sequence

from nlk_client.i18n import tr
from nlk_client.state.game import GameState
from nlk_client.text.style import Style
from nlk_net.game import Move
from nlk_net.game.cards import SUIT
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
# By verb, and whether the card is a trump.
_REASONS = {
    ("give", False): mark("A card given is one less to shed. Remember who gets it."),
    ("lead", False): mark("It is your weakest card, and weak cards are the hardest to shed."),
    ("lead", True): mark("You hold only trumps, so spend the lowest."),
    ("beat", False): mark("It is the cheapest card that beats the attack."),
    ("beat", True): mark("Only a trump will do, and this is the lowest that does."),
    ("throw", False): mark("It rids you of a card, and costs no trump."),
    ("pass", False): mark("Only trumps match, and those are worth keeping."),
}


def task(legal: Sequence[Move], game: GameState, style: Style) -> str:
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
    verb, target = split(move)
    if verb == "give":
        name, top = game.names[int(target)], game.hands[int(target)][-1]
        return style.text(tr("give to {name} (on {card})", name=name, card=style.card(top)))
    word = tr(verb) if verb in VERBS else verb
    return f"{word} {style.card(target)}" if target else word


def hint_text(move: Move, usual: Move, game: GameState, style: Style) -> str:
    """`usual` is the `normal` bot's move."""
    verb, card = split(move)
    if move == usual:
        reason = tr(_REASONS[verb, card in SUIT and SUIT[card] == game.trump])
    else:
        reason = tr("With every card remembered, it looks best further ahead.")
    return tr("Hint: {move}. {reason}", move=describe(move, game, style), reason=reason)


def refusal(move: Move, prompt: Prompt, style: Style) -> str:
    return why_illegal(move, prompt.legal, prompt.view, style.card, tr)

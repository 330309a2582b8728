"""A player's own move: what is asked, what each move is called, and a hint."""

from collections.abc import Sequence

from nlk_client.i18n import tr
from nlk_client.state.game import GameState
from nlk_client.text.names import player_name
from nlk_client.text.style import Style
from nlk_net.game import Card, Move, events
from nlk_net.game.cards import ACE, RANK, SUIT
from nlk_net.game.moves import card_verb, split, why_illegal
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
_VERB_OF_EVENT = {events.Led: "lead", events.Beat: "beat", events.Threw: "throw"}
_STAND_IN_MOVES_NAMED = 6


def task(legal: Sequence[Move], game: GameState, style: Style) -> str:
    """Return the question that asks the player for one of the legal moves."""
    if tuple(legal) == ("draw",):
        return tr("Your turn: draw a card from the talon.")
    if tuple(legal) == ("keep",) and game.drawn:
        return _why_it_is_kept(game.drawn, game, style)
    if game.drawn and len(legal) == 1:
        return tr(
            "{card} fits: {move}.",
            card=style.card(game.drawn),
            move=describe(legal[0], game, style),
        )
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


def _why_it_is_kept(card: Card, game: GameState, style: Style) -> str:
    if game.talon == 0:
        return tr("{card} is the last card. Put it on your stack.", card=style.card(card))
    return tr("{card} fits nobody. Put it on your stack.", card=style.card(card))


def describe(move: Move, game: GameState, style: Style) -> str:
    """Return the name of a move in a list of choices, such as "beat 9♠"."""
    verb, target = split(move)
    if verb == "give":
        seat = int(target)
        top = style.card(game.hands[seat][-1])
        return style.text(
            tr("give to {name} (on {card})", name=player_name(game.names[seat]), card=top)
        )
    word = tr(verb) if verb in VERBS else verb
    return f"{word} {style.card(target)}" if target else word


def in_full(move: Move, game: GameState, style: Style) -> str:
    """Return the name of a move for a sentence, where "beat 9♠" would not say what is beaten."""
    verb, card = split(move)
    if verb == "beat":
        attack = style.card(game.table[-1])
        return tr("beat {attack} with {card}", attack=attack, card=style.card(card))
    return describe(move, game, style)


def hint_text(move: Move, reason: str, game: GameState, style: Style) -> str:
    return tr("Hint: {move}. {reason}", move=in_full(move, game, style), reason=reason).strip()


def refusal(move: Move, prompt: Prompt, style: Style) -> str:
    """Return why the move is not legal, and the rule that says so, in the player's language."""
    reason = why_illegal(move, prompt.legal, prompt.view, style.card, tr)
    verb, card = split(move)
    view = prompt.view
    if verb == "beat" == card_verb(prompt.legal) and card in view.hand and view.table:
        return f"{reason} {_what_beats(view.table[-1], view.trump, style)}"
    return reason


def _what_beats(card: Card, trump: str | None, style: Style) -> str:
    suit = style.sign(card)
    if SUIT[card] == trump and RANK[card] == ACE:
        return tr("Nothing beats the ace of trumps.")
    if SUIT[card] == trump:
        return tr("It is a trump, so only a higher {suit} does.", suit=suit)
    return tr(
        "It takes a higher {suit}, or a trump: any {trump}.",
        suit=suit,
        trump=style.sign(trump or ""),
    )


def stand_in_report(played: Sequence[events.Event], game: GameState, style: Style) -> str:
    """Return what a bot has played for the player. Of many moves, it names the latest."""
    moves = [text for event in played if (text := _as_move(event, game, style))]
    if not moves:
        return tr("While you were away, a bot drew your cards for you.")
    if len(moves) > _STAND_IN_MOVES_NAMED:
        moves = ["…", *moves[-_STAND_IN_MOVES_NAMED:]]
    return tr("While you were away, a bot played for you: {moves}.", moves=", ".join(moves))


def _as_move(event: events.Event, game: GameState, style: Style) -> str:
    """Return the name of the move that caused an event, or "" for drawing and keeping."""
    match event:
        case events.Gave(_, to, card):
            return tr("{card} to {name}", card=style.card(card), name=player_name(game.names[to]))
        case events.Led() | events.Beat() | events.Threw():
            return describe(f"{_VERB_OF_EVENT[type(event)]} {event.card}", game, style)
        case events.Took(_, cards):
            return f"{tr('take')} {style.cards(cards)}"
    return ""

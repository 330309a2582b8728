"""What a player sees at a decision: the table, the hand and the numbered moves."""

from collections.abc import Sequence

from nlk_client.game_state import GameState
from nlk_client.style import Style, count, flow, pad, width
from nlk_net.game import Card, Move, View
from nlk_net.game.cards import SUIT, SUITS, in_order
from nlk_net.game.moves import split


def board(game: GameState, style: Style, view: View | None = None) -> list[str]:
    """`view` is the open prompt's, which knows the defender before anything is led."""
    roles = view or game
    rows = []
    for seat, hand in enumerate(game.hands):
        name = f"{game.names[seat]} (you)" if seat == game.seat else game.names[seat]
        if game.trump is None:
            note = f"top {style.card(hand[-1])}" if hand else ""
        else:
            note = {roles.attacker: "attacks", roles.defender: "defends"}.get(seat, "")
        rows.append((name, "out" if seat in game.out else count(len(hand), "card"), note))
    if game.trump is None:
        lines = [f"Talon: {count(game.talon, 'card')}.", *style.columns(rows)]
    else:
        lines = [f"Trumps: {style.suit(game.trump)}.", *style.columns(rows)]
    if game.table:
        lines += flow("On the table: ", _pairs(game.table, style), ", ")
    if game.seat is not None and (hand := game.hands[game.seat]):
        label = "Your stack: " if game.trump is None else "Your hand: "
        lines += flow(label, _by_suit(hand, game.trump, style), " ")
    return lines


def menu(legal: Sequence[Move], game: GameState, style: Style) -> list[str]:
    items = [f"{n}) {describe(move, game, style)}" for n, move in enumerate(legal, 1)]
    widest = max(map(width, items))
    return [_task(legal, game, style), *flow("  ", (pad(item, widest) for item in items), "   ")]


def describe(move: Move, game: GameState, style: Style) -> str:
    verb, target = split(move)
    if verb == "give":
        seat = int(target)
        return style.text(f"give to {game.names[seat]} (on {style.card(game.hands[seat][-1])})")
    return f"{verb} {style.card(target)}" if target else verb


def _task(legal: Sequence[Move], game: GameState, style: Style) -> str:
    if game.drawn:
        return f"Where does {style.card(game.drawn)} go?"
    if game.trump is None and game.seat is not None:
        return f"Your top card, {style.card(game.hands[game.seat][-1])}, fits. Where does it go?"
    if legal[-1] == "take":
        return f"Beat {style.card(game.table[-1])}, or take:"
    if legal[-1] == "pass":
        return "*** THROW IN? *** Add a card to the attack, or type p to pass:"
    return "Attack with any card:"


def _pairs(table: Sequence[Card], style: Style) -> list[str]:
    cards = [style.card(card) for card in table]
    pairs = [f"{card} beaten by {by}" for card, by in zip(cards[::2], cards[1::2], strict=False)]
    return [*pairs, f"{cards[-1]} to beat"] if len(cards) % 2 else pairs


def _by_suit(hand: Sequence[Card], trump: str | None, style: Style) -> list[str]:
    plain = sorted(in_order(hand), key=lambda card: SUITS.index(SUIT[card]))
    words = [style.card(card) for card in plain if SUIT[card] != trump]
    if trumps := [card for card in plain if SUIT[card] == trump]:
        words.append(f"[trumps {style.cards(trumps)}]")
    return words

"""A game in lines: its events, its position, the numbered moves, and a whole saved game."""

from collections.abc import Iterable, Iterator, Sequence

from nlk_client.i18n import tr
from nlk_client.saved_games import state_of
from nlk_client.state.game import Aids, GameState
from nlk_client.text.decisions import describe, task
from nlk_client.text.narration import narrate, order_out
from nlk_client.text.rules import house_rules
from nlk_client.text.style import Style, card_count, flow, pad, width
from nlk_client.text.tables import own
from nlk_net.game import Card, Move
from nlk_net.game.cards import SUIT
from nlk_net.game.events import Dealt, Ended, Event, Led, Trump
from nlk_net.game.record import Record


def told(event: Event, game: GameState, style: Style) -> list[str]:
    lines = [""] if isinstance(event, Dealt | Trump | Ended) else []
    lines.append(narrate(event, game, style))
    if isinstance(event, Dealt):
        names = [tr("you") if seat == game.seat else name for seat, name in enumerate(game.names)]
        firsts = (f"{name} {style.card(c)}" for name, c in zip(names, event.cards, strict=True))
        lines += flow(tr("First cards:") + " ", firsts, ", ")
    return [*lines, order_out(game)] if isinstance(event, Ended) and game.out else lines


def board(game: GameState, style: Style, aids: Aids = Aids.NONE) -> list[str]:
    rows = []
    for seat, hand in enumerate(game.hands):
        if game.trump is None:
            note = tr("top {card}", card=style.card(hand[-1])) if hand else ""
        else:
            note = {game.attacker: tr("attacks"), game.defender: tr("defends")}.get(seat, "")
        name = own(game.names[seat]) if seat == game.seat else game.names[seat]
        rows.append((name, tr("out") if seat in game.out else card_count(len(hand)), note))
    if game.trump is None:
        lines = [tr("Talon: {cards}.", cards=card_count(game.talon))]
    else:
        lines = [tr("Trumps: {suit}.", suit=style.suit(game.trump))]
    for seat, row in enumerate(style.columns(rows)):
        lines.append(row)
        if seat != game.seat and (shown := game.shown_hand(seat, aids)):
            lines += flow("      ", _hand(shown, game.trump, style), " ")
    if game.table:
        lines += flow(tr("On the table:") + " ", _pairs(game.table, style), ", ")
    if game.seat is not None and game.hands[game.seat]:
        label = tr("Your stack:") if game.trump is None else tr("Your hand:")
        lines += flow(label + " ", _hand(game.sorted_hand(game.seat), game.trump, style), " ")
    return lines


def menu(legal: Sequence[Move], game: GameState, style: Style) -> list[str]:
    items = [f"{n}) {describe(move, game, style)}" for n, move in enumerate(legal, 1)]
    widest = max(map(width, items))
    heading = task(legal, game, style)
    if legal[-1] == "pass":
        heading = f"*** {heading} *** {tr('(p passes)')}"
    return [heading, *flow("  ", (pad(item, widest) for item in items), "   ")]


def _pairs(table: Sequence[Card], style: Style) -> list[str]:
    cards = [style.card(card) for card in table]
    pairs = [
        tr("{card} beaten by {by}", card=card, by=by)
        for card, by in zip(cards[::2], cards[1::2], strict=False)
    ]
    return [*pairs, tr("{card} to beat", card=cards[-1])] if len(cards) % 2 else pairs


def _hand(hand: list[Card], trump: str | None, style: Style) -> Iterable[str]:
    yield from (style.card(card) for card in hand if SUIT[card] != trump)
    if trumps := [card for card in hand if SUIT[card] == trump]:
        yield tr("[trumps {cards}]", cards=style.cards(trumps))


def transcript(record: Record, style: Style) -> Iterator[str]:
    header, game = record.header, state_of(record, 1)
    yield tr("Table {table}, {date}", table=header.table, date=f"{header.ended_at:%Y-%m-%d %H:%M}")
    yield from house_rules(game.rules)
    yield from told(game.dealt, game, style)
    for event in record.events[1:]:
        if isinstance(event, Led):
            yield from ["", *board(game, style, Aids.ALL)]
        game.apply(event)
        yield from told(event, game, style)

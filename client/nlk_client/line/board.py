"""A game in lines: its events, its position, the numbered moves, and a whole saved game."""

from collections.abc import Iterator, Sequence

from nlk_client.i18n import tr
from nlk_client.saved_games import state_of
from nlk_client.state.game import Aids, GameState
from nlk_client.text.decisions import describe, task
from nlk_client.text.names import player_name, table_name
from nlk_client.text.narration import narrate, order_out, unfinished_note
from nlk_client.text.rules import house_rules
from nlk_client.text.style import Style, card_count, flow, pad, width
from nlk_client.text.tables import own
from nlk_net.game import Card, Move
from nlk_net.game.cards import SUIT
from nlk_net.game.events import Dealt, Ended, Event, Led, Trump
from nlk_net.game.record import Record


def event_lines(event: Event, game: GameState, style: Style) -> list[str]:
    """Tell an event that `game` has applied. A new part of the game follows a blank line."""
    lines = [narrate(event, game, style)]
    if isinstance(event, Dealt | Trump | Ended):
        lines.insert(0, "")
    if isinstance(event, Dealt):
        first_cards = []
        for seat, card in enumerate(event.cards):
            name = tr("you") if seat == game.seat else player_name(game.names[seat])
            first_cards.append(f"{name} {style.card(card)}")
        lines += flow(tr("First cards:") + " ", first_cards, ", ")
    return lines


def board(game: GameState, style: Style, aids: Aids = Aids.NONE) -> list[str]:
    """Return the position: the seats, the cards on the table, and the player's own cards."""
    if game.trump is None:
        lines = [tr("Talon: {cards}.", cards=card_count(game.talon))]
    else:
        lines = [tr("Trumps: {suit}.", suit=style.suit(game.trump))]
    rows = [_seat_row(game, seat, style) for seat in range(len(game.names))]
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
    """Return what the player is to do, and their moves by number."""
    items = [f"{number}) {describe(move, game, style)}" for number, move in enumerate(legal, 1)]
    widest = max(map(width, items))
    heading = task(legal, game, style)
    if legal[-1] == "pass":
        heading = f"*** {heading} *** {tr('(p passes)')}"
    return [heading, *flow("  ", (pad(item, widest) for item in items), "   ")]


def transcript(record: Record, style: Style) -> Iterator[str]:
    """Tell a saved game from the start, with all hands shown before each bout."""
    header, game = record.header, state_of(record, 1)
    date = f"{header.ended_at:%Y-%m-%d %H:%M}"
    yield tr("Table {table}, {date}", table=table_name(header.table), date=date)
    yield from house_rules(game.rules)
    yield from event_lines(game.dealt, game, style)
    for event in record.events[1:]:
        if isinstance(event, Led):
            yield ""
            yield from board(game, style, Aids.ALL)
        game.apply(event)
        yield from event_lines(event, game, style)
    if game.ended and game.out:
        yield order_out(game)
    if not record.finished:
        yield unfinished_note(record)


def _seat_row(game: GameState, seat: int, style: Style) -> tuple[str, str, str]:
    hand = game.hands[seat]
    name = (
        own(player_name(game.names[seat])) if seat == game.seat else player_name(game.names[seat])
    )
    held = tr("out") if seat in game.out else card_count(len(hand))
    note = ""
    if game.trump is None and hand:
        note = tr("top {card}", card=style.card(hand[-1]))
    elif seat == game.attacker:
        note = tr("attacks")
    elif seat == game.defender:
        note = tr("defends")
    return name, held, note


def _pairs(table: Sequence[Card], style: Style) -> list[str]:
    cards = [style.card(card) for card in table]
    attacks, answers = cards[::2], cards[1::2]
    pairs = [
        tr("{card} beaten by {by}", card=attack, by=answer)
        for attack, answer in zip(attacks, answers, strict=False)
    ]
    if len(attacks) > len(answers):
        pairs.append(tr("{card} to beat", card=attacks[-1]))
    return pairs


def _hand(hand: list[Card], trump: str | None, style: Style) -> list[str]:
    """Return the cards one by one, but for the trumps, which come last as one item."""
    items = [style.card(card) for card in hand if SUIT[card] != trump]
    trumps = [card for card in hand if SUIT[card] == trump]
    if trumps:
        items.append(tr("[trumps {cards}]", cards=style.cards(trumps)))
    return items

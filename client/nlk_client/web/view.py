"""Turns a scene into the `View` that the page draws.

The page has no rule and no text of its own, so the view says everything: each word, each legal move
and each card that travels. In a game it holds only the cards that the player may see.
"""

from itertools import islice
from typing import Literal

import msgspec

from nlk_client.i18n import tr
from nlk_client.scene import captions
from nlk_client.scene.actions import Command, Play
from nlk_client.scene.coaching import SceneBoard
from nlk_client.scene.presenter import Presenter
from nlk_client.scene.scene import LogLine, Panel, Scene, Tone
from nlk_client.state.game import GameState, known_rules
from nlk_client.text import tables
from nlk_client.text.decisions import describe, task
from nlk_client.text.rules import in_short
from nlk_client.text.style import card_count
from nlk_client.web.messages import (
    Bar,
    Bout,
    Button,
    Call,
    Callout,
    Chat,
    ChatLine,
    Dialog,
    Flight,
    GameSeat,
    HeldCard,
    Interval,
    Invitation,
    Line,
    LobbySeat,
    MoveOffer,
    PageSettings,
    ReviewPanel,
    Talon,
    Travel,
    View,
    Words,
)
from nlk_net.game import Card, Move, events
from nlk_net.game.cards import MIN_PLAYERS, SUIT
from nlk_net.game.moves import BARE_VERBS, card_verb
from nlk_net.protocol.replies import SeatInfo, TableInfo

_MOVES_SHOWN = 8  # The log shows no more, since remembering the moves is part of the game.
_GET_READY = (Command.READY, Command.REMATCH, Command.NEW_MATCH)


def build_view(
    presenter: Presenter,
    *,
    dialog: Dialog | None,
    invitation: Invitation | None,
    query: str,
    settings: PageSettings,
    words: Words,
) -> View:
    """Return the view of the table, or of the review if one is open.

    The keyword arguments are the parts of the view that do not come from the scene.
    """
    scene = presenter.scene
    table, game = scene.table, scene.running
    assert table
    view = View(
        bar=_bar(scene, table, game),
        banner=_banner(presenter, table),
        seats=_game_seats(scene, table, game) if game else _lobby_seats(table),
        centre=_centre(scene, game),
        hand=_hand(scene, game),
        call=_call(presenter, game),
        clock=captions.clock(scene) if game and not game.ended else "",
        buttons=_buttons(scene, table),
        log=_log(scene),
        chat=_chat(presenter),
        lesson=_lesson(presenter),
        travel=_travel(scene, game, presenter.flight_seconds),
        panel=None,
        dialog=dialog,
        invitation=invitation,
        query=query,
        settings=settings,
        words=words,
    )
    if presenter.board:
        return _with_review(view, presenter.board)
    return view


# Around the table.


def _bar(scene: Scene, table: TableInfo, game: GameState | None) -> Bar:
    notes = list(tables.settings(table))
    rules = game.rules if game else known_rules(table.rules)
    if house_rules := in_short(rules):
        notes.append(house_rules)
    notes += tables.bystanders(table)
    if not game or game.ended:
        return Bar(f"NLK · {table.table}", notes)
    trumps, talon, direction = captions.game_facts(scene, game)
    return Bar(trumps if game.trump else talon, [direction, *notes])


def _banner(presenter: Presenter, table: TableInfo) -> Callout | None:
    text = presenter.scene.banner
    if not text:
        return None
    if tables.dozes(table) and not presenter.session.offline:
        return Callout(text, Button(tr("Take over"), "present", kind="primary"))
    return Callout(text, None)


def _lesson(presenter: Presenter) -> Callout | None:
    text = presenter.scene.lesson
    if not text and presenter.unread_lessons:
        text = presenter.unread_lessons[0]
    if not text:
        return None
    return Callout(text, Button(tr("Got it"), "lesson_read"))


def _log(scene: Scene) -> list[Line]:
    newest_first = list(islice(reversed(scene.log), _MOVES_SHOWN))
    return _lines(newest_first[::-1])


def _lines(lines: list[LogLine]) -> list[Line]:
    return [Line(line.text, line.tone) for line in lines if line.text]


def _chat(presenter: Presenter) -> Chat:
    lines = [ChatLine(line.name, line.text) for line in presenter.said]
    return Chat(lines, presenter.lines_said)


def _buttons(scene: Scene, table: TableInfo) -> list[Button]:
    """Return those of the screen's buttons that are needed often. The menu has the rest."""
    if scene.prompt or not scene.choices:
        return []
    offered = {choice.action: choice.label for choice in scene.choices}
    buttons = []
    for command, label in offered.items():
        if command in _GET_READY:
            buttons.append(Button(label, "ready", kind="primary"))
        elif command in (Command.IS_READY, Command.IS_WATCHING):
            buttons.append(Button(label, "", kind="state"))
        elif command in (Command.UNREADY, Command.SIT, Command.START, Command.FILL, Command.REVIEW):
            buttons.append(Button(label, Command(command).name.lower()))
    if Command.CONFIGURE in offered:
        buttons.append(Button(tr("Bots"), "open", "bots"))
        buttons.append(Button(offered[Command.CONFIGURE], "open", "configure"))
    if table.standings:
        buttons.append(Button(tr("Standings"), "open", "standings"))
    elif table.seat is not None:
        buttons.append(Button(tr("Invite"), "open", "invite"))
    return buttons


# The seats.


def _lobby_seats(table: TableInfo) -> list[LobbySeat | GameSeat]:
    seats: list[LobbySeat | GameSeat] = []
    for seat, player in enumerate(table.players):
        seats.append(_lobby_seat(table, seat, player))
    while len(seats) < (table.size or MIN_PLAYERS):
        seats.append(
            LobbySeat(
                name="", own=False, bot=False, notes=[], role="empty", status=tr("empty seat")
            )
        )
    return _own_seat_first(seats, table.seat)


def _lobby_seat(table: TableInfo, seat: int, player: SeatInfo) -> LobbySeat:
    role: Literal["ready", "unready", "away"]
    if player.ready:
        role = "ready"
    elif player.connected:
        role = "unready"
    else:
        role = "away"
    return LobbySeat(
        name=player.name,
        own=seat == table.seat,
        bot=player.bot,
        notes=[*_player_notes(player, table), *tables.marks(player.name, table)],
        role=role,
        status=tables.status(player, table),
    )


def _game_seats(
    scene: Scene, table: TableInfo | None, game: GameState
) -> list[LobbySeat | GameSeat]:
    seats: list[LobbySeat | GameSeat] = []
    for seat in range(len(game.names)):
        seats.append(_game_seat(scene, table, game, seat))
    return _own_seat_first(seats, game.seat)


def _game_seat(scene: Scene, table: TableInfo | None, game: GameState, seat: int) -> GameSeat:
    """Describe a seat in a game. The game of a review is at no `table`."""
    player = None
    notes = []
    if table and seat < len(table.players):
        player = table.players[seat]
        notes = _player_notes(player, table)
    roles = captions.roles(game, seat, player)
    role = next(iter(roles), None)  # There is room only for the most important one.
    hand = game.hands[seat]
    return GameSeat(
        name=game.names[seat],
        own=seat == game.seat,
        notes=notes,
        role=role,
        status=roles[role] if role else "",
        place=_seat_place(seat),
        count=len(hand),
        count_text=card_count(len(hand)),
        top=hand[-1] if hand and game.trump is None else None,
        cards=_open_hand(scene, game, seat),
        waiting=seat == scene.waiting and not game.ended,
        move=_offer(scene, game, f"give {seat}"),
    )


def _open_hand(scene: Scene, game: GameState, seat: int) -> list[Card] | None:
    """Return the cards to show face up at a seat, or None."""
    shown_below_table = seat == game.seat and not scene.panel
    if not scene.open_hands or shown_below_table:
        return None
    return game.shown_hand(seat, scene.aids)


def _player_notes(player: SeatInfo, table: TableInfo) -> list[str]:
    notes = []
    kind = tables.level(player.level) if player.level else tables.kind(player)
    if kind:
        notes.append(kind)
    if losses := _losses(player, table):
        notes.append(tr("lost {n}", n=losses))
    return notes


def _losses(player: SeatInfo, table: TableInfo) -> int:
    for standing in table.standings:
        if standing.name == player.name:
            return standing.losses
    return player.losses


def _own_seat_first(
    seats: list[LobbySeat | GameSeat], own: int | None
) -> list[LobbySeat | GameSeat]:
    if own is None:
        return seats
    return seats[own:] + seats[:own]


def _seat_place(seat: int) -> str:
    return f"seat {seat}"


# The cards.


def _centre(scene: Scene, game: GameState | None) -> Talon | Bout | Interval:
    if not game or game.ended:
        return _interval(scene)
    if game.trump:
        return Bout(list(game.table), game.trump)
    return Talon(game.talon, tr("Talon: {cards}.", cards=card_count(game.talon)), game.drawn)


def _interval(scene: Scene) -> Interval:
    # It is the gateway that checks the shuffle, so the page tells only of a failure.
    lines = [line for line in captions.between_games(scene) if line.tone is not Tone.QUIET]
    losers_cards = []
    last_game = scene.game
    if last_game and last_game.ended and last_game.ended.loser is not None:
        losers_cards = last_game.sorted_hand(last_game.ended.loser)
    return Interval(_lines(lines), losers_cards)


def _hand(scene: Scene, game: GameState | None) -> list[HeldCard] | None:
    if not game or game.seat is None:
        return None
    verb = ""
    if scene.prompt and game.trump:
        verb = card_verb(scene.prompt.legal)
    hand = []
    for card in game.sorted_hand(game.seat):
        offer = _offer(scene, game, f"{verb} {card}") if verb else None
        unplayable = bool(verb) and offer is None
        hand.append(HeldCard(card, SUIT[card] == game.trump, unplayable, offer))
    return hand


def _travel(scene: Scene, game: GameState | None, seconds: float) -> Travel | None:
    """Return the cards that the latest events moved, or None if there is nothing to animate."""
    if not game or not seconds:
        return None
    # A card that moved twice is shown on its last flight only.
    flights: dict[Card, Flight] = {}
    for event in scene.latest:
        for flight in _flights(event, game):
            flights[flight.card] = flight
    if not flights:
        return None
    return Travel(len(game.events), seconds, list(flights.values()))


def _flights(event: events.Event, game: GameState) -> list[Flight]:
    def hand_of(seat: int) -> str:
        return "hand" if seat == game.seat else _seat_place(seat)

    match event:
        case events.Dealt():
            return [Flight(card, "talon", _seat_place(n)) for n, card in enumerate(event.cards)]
        case events.Drew(card=card):
            return [Flight(card, "talon", "drawn")]
        case events.Kept(seat, card):
            return [Flight(card, "drawn", _seat_place(seat))]
        case events.Gave(seat, to, card):
            source = _seat_place(seat) if game.gave_own else "drawn"
            return [Flight(card, source, _seat_place(to))]
        case events.Led() | events.Beat() | events.Threw():
            return [Flight(event.card, hand_of(event.seat), "bout")]
        case events.Took(seat, cards):
            return [Flight(card, "bout", hand_of(seat)) for card in cards]
        case events.Discarded(cards):
            return [Flight(card, "bout", "discard") for card in cards]
    return []


# The player's decision.


def _call(presenter: Presenter, game: GameState | None) -> Call | None:
    if not game or game.ended:
        return None
    scene, session = presenter.scene, presenter.session
    buttons = []
    if scene.prompt:
        if session.has_hints:
            buttons.append(Button(tr("hint"), "hint"))
        return _decision(scene, game, buttons)
    if session.playback.pace:
        buttons.append(Button(tr("skip"), "skip"))
    name = None if scene.waiting is None else game.names[scene.waiting]
    return Call("wait", captions.whose_move(scene, name), [], buttons)


def _decision(scene: Scene, game: GameState, buttons: list[Button]) -> Call:
    assert scene.prompt
    legal = scene.prompt.legal
    offers = []
    for move in legal:
        if move in BARE_VERBS and (offer := _offer(scene, game, move)):
            offers.append(offer)
    if legal[-1] == "pass":
        return Call("throw", tr("Throw a card in?"), offers, buttons)
    return Call("move", task(legal, game, scene.style).rstrip(":"), offers, buttons)


def _offer(scene: Scene, game: GameState, move: Move) -> MoveOffer | None:
    """Return the offer of a move, or None if the player cannot make it now."""
    if not scene.prompt or move not in scene.prompt.legal:
        return None
    label = describe(move, game, scene.style)
    return MoveOffer(move, scene.prompt.turn, label, suggested=scene.chosen == Play(move))


# A review.


def _with_review(view: View, board: SceneBoard) -> View:
    """Return the view with the review in place of the table. The chat and the banner stay."""
    scene, game = board.scene, board.scene.game
    assert game
    return msgspec.structs.replace(
        view,
        bar=Bar(tr("Review"), _review_notes(scene, game)),
        seats=_game_seats(scene, None, game),
        centre=_centre(scene, game),
        hand=None if scene.panel else _hand(scene, game),
        call=_review_call(scene, game),
        clock="",
        buttons=_review_answers(scene),
        log=_log(scene),
        lesson=None,
        travel=_travel(scene, game, 0.8 * min(board.pace, 1)),
        panel=_review_panel(scene.panel) if scene.panel else None,
    )


def _review_notes(scene: Scene, game: GameState) -> list[str]:
    if game.ended:
        return []
    trumps, talon, _direction = captions.game_facts(scene, game)
    return [trumps] if game.trump else [trumps, talon]


def _review_answers(scene: Scene) -> list[Button]:
    if scene.prompt:
        return []
    return [
        Button(choice.label, "answer", str(n), "primary" if n == 0 else "")
        for n, choice in enumerate(scene.choices)
    ]


def _review_call(scene: Scene, game: GameState) -> Call | None:
    if scene.panel:
        return None
    back = Button(tr("Back"), "quit")
    if scene.prompt:
        return _decision(scene, game, [back])
    if scene.choices:  # One of the answers leads back.
        return Call("wait", scene.call, [], [])
    return Call("wait", scene.call, [], [back])


def _review_panel(panel: Panel) -> ReviewPanel:
    chart = panel.chart
    return ReviewPanel(
        tr("Your chance of losing"), chart.values, chart.marks, chart.current, panel.lines
    )

"""Turning a scene into the `View` that the page draws.

The page has no rule and no text of its own, so the view says everything: each word, each legal move
and each card that travels. In a game it holds only the cards that the player may see.
"""

from typing import Literal

import msgspec

from nlk_client.i18n import current_language, tr
from nlk_client.model import captions, dialogs
from nlk_client.model.actions import Place, button, buttons, table_buttons
from nlk_client.model.controls import Button
from nlk_client.model.model import Model
from nlk_client.model.notices import Tone
from nlk_client.model.scene import Panel, Scene
from nlk_client.state.game import GameState, known_rules
from nlk_client.text import tables
from nlk_client.text.decisions import describe, task
from nlk_client.text.rules import in_short
from nlk_client.text.style import card_count
from nlk_client.web.messages import (
    Bar,
    Bout,
    Call,
    Callout,
    Flight,
    GameSeat,
    HeldCard,
    Interval,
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
from nlk_client.web.notice_feed import NoticeFeed
from nlk_client.web.preview_feed import PreviewFeed
from nlk_client.web.words import page_words
from nlk_net.game import Card, Move, events
from nlk_net.game.cards import MIN_PLAYERS, SUIT
from nlk_net.game.moves import BARE_VERBS, card_verb
from nlk_net.protocol.replies import SeatInfo, TableInfo

_MOVES_SHOWN = 8  # The log shows no more, since remembering the moves is part of the game.
_CHAT_LINES_SHOWN = 60


class ViewBuilder:
    """It builds the views for one page, and remembers which notices that page has been sent."""

    def __init__(self) -> None:
        self._log = NoticeFeed(_MOVES_SHOWN)
        self._chat = NoticeFeed(_CHAT_LINES_SHOWN)
        self._previews = PreviewFeed()
        self._words: Words | None = None

    def build(self, model: Model) -> View:
        """Return the view of the table, or of the review if one is open."""
        scene, session = model.scene, model.session
        scene.now = model.now()
        table, game = scene.table, scene.running
        assert table
        if self._words is None or self._words.language != current_language():
            self._words = page_words()
        # A watcher's page may be on a television, where others can scan the code.
        invites = model.state.watching and not table.playing
        has_lessons = session.lessons is not None
        view = View(
            bar=_bar(scene, table, game),
            banner=_banner(scene),
            seats=_game_seats(scene, table, game) if game else _lobby_seats(table),
            centre=_centre(scene, game),
            hand=_hand(scene, game),
            call=_call(model, game),
            clock=captions.clock(scene) if game and not game.ended else "",
            buttons=table_buttons(model, Place.NARROW_TABLE),
            log=self._log.update(model.shown.notices, scene.style),
            chat=self._chat.update(scene.chat_lines, scene.style),
            lesson=_lesson(model),
            travel=_travel(scene, game),
            panel=None,
            dialog=dialogs.build(model),
            previews=self._previews.update(model),
            invitation=dialogs.invitation(model, table) if invites else None,
            query=dialogs.page_query(table, watch=model.state.watching),
            settings=PageSettings(model.chosen_language, session.playback.pace, has_lessons),
            words=self._words,
        )
        return _with_review(view, model) if model.board else view


# These functions describe what is around the table.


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


def _banner(scene: Scene) -> Callout | None:
    if scene.banner is None:
        return None
    return Callout(scene.banner.text, scene.banner.button, scene.banner.time_left(scene.now))


def _lesson(model: Model) -> Callout | None:
    words = model.scene.warning or model.scene.lesson
    if words is None:
        return None
    return Callout(str(words), button(model, "read_lesson"))


# These functions describe the seats.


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


# These functions describe the cards.


def _centre(scene: Scene, game: GameState | None) -> Talon | Bout | Interval:
    if not game or game.ended:
        return _interval(scene)
    if game.trump:
        return Bout(list(game.table), game.trump)
    return Talon(game.talon, tr("Talon: {cards}.", cards=card_count(game.talon)), game.drawn)


def _interval(scene: Scene) -> Interval:
    # It is the gateway that checks the shuffle, so the page tells only of a failure.
    lines = [
        Line(text, tone)
        for text, tone in captions.between_games(scene)
        if text and tone is not Tone.QUIET
    ]
    losers_cards = []
    last_game = scene.game
    if last_game and last_game.ended and last_game.ended.loser is not None:
        losers_cards = last_game.sorted_hand(last_game.ended.loser)
    return Interval(lines, losers_cards)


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


def _travel(scene: Scene, game: GameState | None) -> Travel | None:
    """Return the cards that the latest events moved, or None if there is nothing to animate."""
    if not game or not scene.travel_seconds:
        return None
    # A card that moved twice is shown on its last flight only.
    flights: dict[Card, Flight] = {}
    for event in scene.latest:
        for flight in _flights(event, game):
            flights[flight.card] = flight
    if not flights:
        return None
    return Travel(len(game.events), scene.travel_seconds, list(flights.values()))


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


# These functions describe the player's decision.


def _call(model: Model, game: GameState | None) -> Call | None:
    if not game or game.ended:
        return None
    scene, offered = model.scene, buttons(model, Place.CALL)
    if scene.prompt:
        return _decision(scene, game, offered)
    name = None if scene.waiting is None else game.names[scene.waiting]
    return Call("wait", captions.whose_move(scene, name), [], offered)


def _decision(scene: Scene, game: GameState, beside: list[Button]) -> Call:
    assert scene.prompt
    legal = scene.prompt.legal
    offers = []
    for move in legal:
        if move in BARE_VERBS and (offer := _offer(scene, game, move)):
            offers.append(offer)
    if legal[-1] == "pass":
        return Call("throw", tr("Throw a card in?"), offers, beside)
    return Call("move", task(legal, game, scene.style).rstrip(":"), offers, beside)


def _offer(scene: Scene, game: GameState, move: Move) -> MoveOffer | None:
    """Return the offer of a move, or None if the player cannot make it now."""
    if not scene.prompt or move not in scene.prompt.legal:
        return None
    label = describe(move, game, scene.style)
    return MoveOffer(move, scene.prompt.turn, label, suggested=move == scene.suggested)


# These functions describe a review.


def _with_review(view: View, model: Model) -> View:
    """Return the view with the review in place of the table. The chat and the banner stay."""
    scene, game = model.shown, model.shown.game
    assert game
    return msgspec.structs.replace(
        view,
        bar=Bar(tr("Review"), _review_notes(scene, game)),
        seats=_game_seats(scene, None, game),
        centre=_centre(scene, game),
        hand=None if scene.panel else _hand(scene, game),
        call=_review_call(scene, game, button(model, "back")),
        clock="",
        buttons=_review_answers(scene),
        lesson=None,
        travel=_travel(scene, game),
        panel=_review_panel(scene.panel) if scene.panel else None,
    )


def _review_notes(scene: Scene, game: GameState) -> list[str]:
    if game.ended:
        return []
    trumps, talon, _direction = captions.game_facts(scene, game)
    return [trumps] if game.trump else [trumps, talon]


def _review_answers(scene: Scene) -> list[Button]:
    if scene.question is None:
        return []
    answers = []
    for number, words in enumerate(scene.question.answers):
        is_default = number == scene.question.default
        answers.append(
            Button(str(words), "answer", str(number), kind="primary" if is_default else "")
        )
    return answers


def _review_call(scene: Scene, game: GameState, back: Button) -> Call | None:
    if scene.panel:
        return None
    if scene.prompt:
        return _decision(scene, game, [back])
    if scene.question:  # One of the answers leads back.
        return Call("wait", captions.coach_call(scene), [], [])
    return Call("wait", captions.coach_call(scene), [], [back])


def _review_panel(panel: Panel) -> ReviewPanel:
    chart = panel.chart
    return ReviewPanel(
        tr("Your chance of losing"), chart.values, chart.marks, chart.current, panel.lines
    )

"""Turning a scene into the `View` that the page draws.

The page has no rule and no text of its own, so the view says everything: each word, each legal move
and each card that travels. In a game it holds only the cards that the player may see. What all
at a table share comes from `public_view.py`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from msgspec.structs import replace

from nlk_client.i18n import current_language, tr
from nlk_client.model import captions, dialogs
from nlk_client.model.actions import Place, button, buttons, table_buttons
from nlk_client.model.controls import Button
from nlk_client.model.model import Model
from nlk_client.model.notices import Tone
from nlk_client.model.scene import Panel, Scene
from nlk_client.state.game import GameState
from nlk_client.text.decisions import describe, task
from nlk_client.web.messages import (
    Bar,
    Call,
    Callout,
    Clock,
    Flight,
    GameSeat,
    HeldCard,
    Interval,
    Line,
    LobbySeat,
    MoveOffer,
    PageSettings,
    ReviewPanel,
    Travel,
    View,
    Words,
)
from nlk_client.web.notice_feed import NoticeFeed
from nlk_client.web.preview_feed import PreviewFeed
from nlk_client.web.public_view import PublicView, game_centre, game_seats, public_view, seat_place
from nlk_client.web.words import page_words
from nlk_net.game import Card, Move, events
from nlk_net.game.cards import SUIT
from nlk_net.game.moves import BARE_VERBS, card_verb
from nlk_net.protocol.replies import TableInfo

_MOVES_SHOWN = 8  # The log shows no more, since remembering the moves is part of the game.
_CHAT_LINES_SHOWN = 60

T = TypeVar("T")


class ViewBuilder:
    """It builds the views for one page, and keeps the parts that seldom change."""

    def __init__(self) -> None:
        self._log = NoticeFeed(_MOVES_SHOWN)
        self._chat = NoticeFeed(_CHAT_LINES_SHOWN)
        self._previews = PreviewFeed()
        self._around = _Kept[_AroundTable]()
        self._hand = _Kept[list[HeldCard] | None]()
        self._clock = _Kept[Clock | None]()

    def build(self, model: Model) -> View:
        """Return the view of the table, or of the review if one is open."""
        scene, session, watching = model.scene, model.session, model.state.watching
        scene.now = model.now()
        table, game = scene.table, scene.running
        assert table
        around = self._around.get(
            (table, watching, current_language()), lambda: _around_table(table, watching)
        )
        if game:
            public = around.public.game(scene, game)
            bar, seats = public.bar, _game_seats(scene, game, public.seats)
            centre = _interval(scene) if game.ended else public.centre
        else:
            bar, seats = around.public.lobby_bar, _seen_from(table.seat, around.public.lobby_seats)
            centre = _interval(scene)
        has_clock = bool(
            game and not game.ended and not model.board and captions.shows_clock(scene)
        )
        clock_inputs = (has_clock, scene.deadline, scene.paused_at, current_language())
        # A watcher's page may be on a television, where others can scan the code.
        invites = watching and not table.playing
        has_lessons = session.lessons is not None
        view = View(
            bar=bar,
            banner=_banner(scene),
            seats=seats,
            centre=centre,
            hand=self._hand.get(_hand_inputs(scene, game), lambda: _hand(scene, game)),
            call=_call(model, game),
            clock=self._clock.get(clock_inputs, lambda: _clock(scene) if has_clock else None),
            buttons=table_buttons(model, Place.NARROW_TABLE),
            log=self._log.update(model.shown.notices, scene.style),
            chat=self._chat.update(scene.chat_lines, scene.style),
            lesson=_lesson(model),
            travel=_travel(scene, game),
            panel=None,
            dialog=dialogs.build(model),
            previews=self._previews.update(model),
            invitation=dialogs.invitation(model, table) if invites else None,
            query=around.query,
            settings=PageSettings(model.chosen_language, session.playback.pace, has_lessons),
            words=around.words,
        )
        return _with_review(view, model) if model.board else view


class _Kept(Generic[T]):
    """A part of a view, which is built again only when what it is built from has changed."""

    _part: T

    def __init__(self) -> None:
        self._inputs: tuple[object, ...] | None = None

    def get(self, inputs: tuple[object, ...], build: Callable[[], T]) -> T:
        if inputs != self._inputs:
            self._part, self._inputs = build(), inputs
        return self._part


# These functions describe what is around the table.


@dataclass(frozen=True)
class _AroundTable:
    """What no move changes."""

    public: PublicView
    query: str
    words: Words


def _around_table(table: TableInfo, watching: bool) -> _AroundTable:
    return _AroundTable(public_view(table), dialogs.page_query(table, watch=watching), page_words())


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


def _game_seats(
    scene: Scene, game: GameState, public: list[GameSeat]
) -> list[LobbySeat | GameSeat]:
    """Return the seats with what only this player has: moves that give a card, and open hands."""
    may_give = scene.prompt is not None and game.trump is None
    if not (may_give or scene.open_hands):
        return _seen_from(game.seat, public)
    seats = []
    for number, seat in enumerate(public):
        cards, move = _open_hand(scene, game, number), _offer(scene, game, f"give {number}")
        seats.append(replace(seat, cards=cards, move=move))
    return _seen_from(game.seat, seats)


def _open_hand(scene: Scene, game: GameState, seat: int) -> list[Card] | None:
    """Return the cards to show face up at a seat, or None."""
    shown_below_table = seat == game.seat and not scene.panel
    if not scene.open_hands or shown_below_table:
        return None
    return game.shown_hand(seat, scene.aids)


def _seen_from(
    own: int | None, seats: Sequence[LobbySeat | GameSeat]
) -> list[LobbySeat | GameSeat]:
    """Return the seats clockwise from the player's own, which is marked."""
    if own is None:
        return list(seats)
    return [replace(seats[own], own=True), *seats[own + 1 :], *seats[:own]]


# These functions describe the cards.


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


def _hand_inputs(scene: Scene, game: GameState | None) -> tuple[object, ...]:
    """Return all that `_hand` depends on."""
    if not game or game.seat is None:
        return ()
    cards = tuple(game.hands[game.seat])
    return (cards, game.trump, scene.prompt, scene.suggested, current_language())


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
        return "hand" if seat == game.seat else seat_place(seat)

    match event:
        case events.Dealt():
            return [Flight(card, "talon", seat_place(n)) for n, card in enumerate(event.cards)]
        case events.Drew(card=card):
            return [Flight(card, "talon", "drawn")]
        case events.Kept(seat, card):
            return [Flight(card, "drawn", seat_place(seat))]
        case events.Gave(seat, to, card):
            source = seat_place(seat) if game.gave_own else "drawn"
            return [Flight(card, source, seat_place(to))]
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


def _clock(scene: Scene) -> Clock:
    assert scene.deadline is not None
    seconds = scene.deadline - (scene.now if scene.paused_at is None else scene.paused_at)
    running = scene.paused_at is None
    return Clock(tr("{n} s", n="{n}"), round(1000 * seconds), running, scene.deadline)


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
    return replace(
        view,
        bar=Bar(tr("Review"), _review_notes(scene, game)),
        seats=_game_seats(scene, game, game_seats(scene, game, (), ())),
        centre=_interval(scene) if game.ended else game_centre(game),
        hand=None if scene.panel else _hand(scene, game),
        call=_review_call(scene, game, button(model, "back")),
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

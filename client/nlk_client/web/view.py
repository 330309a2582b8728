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
from nlk_client.text import tables
from nlk_client.text.decisions import describe, task
from nlk_client.web.messages import (
    Bar,
    Bout,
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
    Talon,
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
from nlk_net.game.moves import card_verb
from nlk_net.protocol.limits import REACTIONS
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
        scene, watching = model.scene, model.state.watching
        scene.now = model.now()
        table, game = scene.table, scene.running
        assert table
        around = self._around.get(
            (table, watching, current_language()), lambda: _around_table(model, table)
        )
        if game:
            public = around.public.game(scene, game)
            bar, seats = public.bar, _game_seats(scene, game, public.seats)
            centre = _interval(scene) if game.ended else _centre(scene, game, public.centre)
        else:
            bar, seats = around.public.lobby_bar, _seen_from(table.seat, around.public.lobby_seats)
            centre = _interval(scene)
        has_clock = bool(
            game and not game.ended and not model.board and captions.shows_clock(scene)
        )
        clock_inputs = (has_clock, scene.deadline, scene.paused_at, current_language())
        view = View(
            mode="watch" if watching else "play",
            bar=bar,
            banner=_banner(scene),
            seats=seats,
            centre=centre,
            hand=self._hand.get(_hand_inputs(scene, game), lambda: _hand(scene, game)),
            call=_call(model, game),
            clock=self._clock.get(clock_inputs, lambda: _clock(scene) if has_clock else None),
            note=tables.place_in_queue(table, scene.own_name),
            buttons=table_buttons(model, Place.NARROW_TABLE),
            reactions=() if table.solo or scene.own_name in table.at_door else REACTIONS,
            score=around.public.score if watching else None,
            log=self._log.update(model.shown.notices, scene.style),
            chat=self._chat.update(scene.chat_lines, scene.style),
            lesson=_lesson(model),
            travel=_travel(scene, game),
            panel=None,
            dialog=dialogs.build(model),
            previews=self._previews.update(model),
            # A watcher's page may be on a television, where others can scan the code.
            invitation=dialogs.invitation(model, table) if watching else None,
            query=around.query,
            settings=_settings(model),
            words=around.words,
        )
        if model.learning:
            return _with_tutorial(view, model)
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


def _around_table(model: Model, table: TableInfo) -> _AroundTable:
    flags = {}
    if table.solo:
        flags["solo"] = 1
    if model.state.watching:
        flags["watch"] = 1
    query = dialogs.page_query(model.friends_table, **flags)
    return _AroundTable(public_view(table), query, page_words())


def _settings(model: Model) -> PageSettings:
    return PageSettings(
        language=model.chosen_language,
        pace=model.session.playback.pace,
        bell=model.bell,
        lessons=model.lessons is not None,
        lessons_given=model.lessons.given if model.lessons else (),
    )


def _banner(scene: Scene) -> Callout | None:
    banner = scene.banner
    if banner is None:
        return None
    return Callout(banner.kind, banner.text, banner.button, banner.time_left(scene.now))


def _lesson(model: Model) -> Callout | None:
    words = model.scene.warning or model.scene.lesson
    if words is None:
        return None
    return Callout("lesson", str(words), button(model, "read_lesson"))


# These functions describe the seats.


def _game_seats(
    scene: Scene, game: GameState, public: list[GameSeat]
) -> list[LobbySeat | GameSeat]:
    """Return the seats with what only this player has: moves that place a card, and open hands."""
    may_give = scene.prompt is not None and game.trump is None
    if not (may_give or scene.open_hands):
        return _seen_from(game.seat, public)
    seats = []
    for number, seat in enumerate(public):
        move = _offer(scene, game, "keep" if number == game.seat else f"give {number}")
        seats.append(replace(seat, cards=_open_hand(scene, game, number), move=move))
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


def _centre(scene: Scene, game: GameState, public: Talon | Bout) -> Talon | Bout:
    if isinstance(public, Talon) and (draw := _offer(scene, game, "draw")):
        return replace(public, move=draw)
    return public


def _interval(scene: Scene) -> Interval:
    # It is the gateway that checks the shuffle, so the page tells only of a failure.
    lines = [
        Line(text, tone)
        for text, tone in captions.between_games(scene)
        if text and tone is not Tone.QUIET
    ]
    if scene.table and scene.table.match_loser is not None and not scene.table.playing:
        return Interval(lines, [], dialogs.podium(scene.table))
    losers_cards = []
    last_game = scene.game
    if last_game and last_game.ended and last_game.ended.loser is not None:
        losers_cards = last_game.sorted_hand(last_game.ended.loser)
    return Interval(lines, losers_cards, None)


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
    return Call("wait", captions.what_is_awaited(scene, game), [], offered)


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
        if move in ("take", "pass") and (offer := _offer(scene, game, move)):
            offers.append(offer)
    if legal[-1] == "pass":
        return Call("throw", tr("Throw a card in?"), offers, beside)
    text = task(legal, game, scene.style).rstrip(":")
    return Call("move", text, offers, beside, scene.forced_after)


def _offer(scene: Scene, game: GameState, move: Move) -> MoveOffer | None:
    """Return the offer of a move, or None if the player cannot make it now."""
    if not scene.prompt or move not in scene.prompt.legal:
        return None
    label = describe(move, game, scene.style)
    return MoveOffer(move, scene.prompt.turn, label, suggested=move == scene.suggested)


# These functions describe the coach's board, which stands in place of the table.


def _with_board(view: View, scene: Scene) -> View:
    """Return the view with the board's cards. The chat and the banner stay."""
    game = scene.game
    assert game
    return replace(
        view,
        seats=_game_seats(scene, game, game_seats(scene, game, (), ())),
        centre=_interval(scene) if game.ended else _centre(scene, game, game_centre(game)),
        hand=None if scene.panel else _hand(scene, game),
        note="",
        buttons=_answers(scene),
        reactions=(),
        lesson=None,
        travel=_travel(scene, game),
    )


def _with_tutorial(view: View, model: Model) -> View:
    """Return the view of the tutorial, whose lesson stands where the call to move does."""
    scene, game, progress = model.shown, model.shown.game, model.shown.tutorial
    if game is None or progress is None:
        return view  # It is about to begin.
    view = _with_board(view, scene)
    call = Call("wait", "", [], [])
    if scene.prompt:
        call = _decision(scene, game, [])
    if len(view.buttons) == 1:
        call.buttons, view.buttons = view.buttons, []
    call.text = str(scene.lesson or "")
    is_over = progress.step == progress.steps
    skip = None if is_over else button(model, "back", label=tr("Skip"))
    notes = _board_notes(scene, game) if game.trump else []
    return replace(
        view,
        mode="learn",
        bar=Bar(tr("Learn"), notes, progress.step / progress.steps, skip),
        call=call,
        # In phase one a learner has only the stack at their seat to think of.
        hand=view.hand if game.trump and not is_over else None,
        query=dialogs.page_query(model.friends_table, learn=progress.step),
    )


def _with_review(view: View, model: Model) -> View:
    scene, game = model.shown, model.shown.game
    assert game
    return replace(
        _with_board(view, scene),
        mode="review",
        bar=Bar(tr("Review"), _board_notes(scene, game)),
        call=_review_call(scene, game, button(model, "back")),
        panel=_review_panel(scene.panel) if scene.panel else None,
    )


def _board_notes(scene: Scene, game: GameState) -> list[str]:
    if game.ended:
        return []
    trumps, talon, _direction = captions.game_facts(scene, game)
    return [trumps] if game.trump else [trumps, talon]


def _answers(scene: Scene) -> list[Button]:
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

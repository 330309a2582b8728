"""The parts of a view that depend on who is looking: their seat, their cards and their moves."""

from collections.abc import Sequence

from msgspec.structs import replace

from nlk_client.i18n import current_language, tr
from nlk_client.model import captions
from nlk_client.model.actions import Place, buttons
from nlk_client.model.controls import Button
from nlk_client.model.model import Model
from nlk_client.model.notices import Tone
from nlk_client.model.scene import Scene
from nlk_client.model.standings_dialogs import podium
from nlk_client.state.game import GameState
from nlk_client.text.decisions import describe, task
from nlk_client.web.messages import (
    Bout,
    Call,
    Clock,
    Flight,
    GameSeat,
    HeldCard,
    Interval,
    Line,
    LobbySeat,
    MoveOffer,
    Talon,
    Travel,
)
from nlk_client.web.public_view import seat_place
from nlk_net.game import Card, Move, events
from nlk_net.game.cards import SUIT
from nlk_net.game.moves import card_verb

# These functions describe the seats.


def own_seats(scene: Scene, game: GameState, public: list[GameSeat]) -> list[LobbySeat | GameSeat]:
    """Return the seats with what only this player has: moves that place a card, and open hands."""
    may_give = scene.prompt is not None and game.trump is None
    if not (may_give or scene.open_hands):
        return seen_from(game.seat, public)
    seats = []
    for number, seat in enumerate(public):
        move = _offer(scene, game, "keep" if number == game.seat else f"give {number}")
        seats.append(replace(seat, cards=_open_hand(scene, game, number), move=move))
    return seen_from(game.seat, seats)


def _open_hand(scene: Scene, game: GameState, seat: int) -> list[Card] | None:
    """Return the cards to show face up at a seat, or None."""
    shown_below_table = seat == game.seat and not scene.panel
    if not scene.open_hands or shown_below_table:
        return None
    return game.shown_hand(seat, scene.aids)


def seen_from(own: int | None, seats: Sequence[LobbySeat | GameSeat]) -> list[LobbySeat | GameSeat]:
    """Return the seats clockwise from the player's own, which is marked."""
    if own is None:
        return list(seats)
    return [replace(seats[own], own=True), *seats[own + 1 :], *seats[:own]]


# These functions describe the cards.


def own_centre(scene: Scene, game: GameState, public: Talon | Bout) -> Talon | Bout:
    if isinstance(public, Talon) and (draw := _offer(scene, game, "draw")):
        return replace(public, move=draw)
    return public


def interval(scene: Scene) -> Interval:
    # It is the gateway that checks the shuffle, so the page tells only of a failure.
    lines = [
        Line(text, tone)
        for text, tone in captions.between_games(scene)
        if text and tone is not Tone.QUIET
    ]
    if scene.table and scene.table.match_loser is not None and not scene.table.playing:
        return Interval(lines, [], podium(scene.table))
    losers_cards = []
    last_game = scene.game
    if last_game and last_game.ended and last_game.ended.loser is not None:
        losers_cards = last_game.sorted_hand(last_game.ended.loser)
    return Interval(lines, losers_cards, None)


def hand_inputs(scene: Scene, game: GameState | None) -> tuple[object, ...]:
    """Return all that `own_hand` depends on."""
    if not game or game.seat is None:
        return ()
    cards = tuple(game.hands[game.seat])
    return (cards, game.trump, scene.prompt, scene.suggested, scene.hints_given, current_language())


def own_hand(scene: Scene, game: GameState | None) -> list[HeldCard] | None:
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


def travel(scene: Scene, game: GameState | None) -> Travel | None:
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


def call_at_table(model: Model, game: GameState | None) -> Call | None:
    if not game or game.ended:
        return None
    scene, offered = model.scene, buttons(model, Place.CALL)
    if scene.prompt:
        return decision(scene, game, offered)
    return Call("wait", captions.what_is_awaited(scene, game), [], offered)


def move_clock(scene: Scene) -> Clock:
    assert scene.deadline is not None
    seconds = scene.deadline - (scene.now if scene.paused_at is None else scene.paused_at)
    running = scene.paused_at is None
    return Clock(tr("{n} s", n="{n}"), round(1000 * seconds), running, scene.deadline)


def decision(scene: Scene, game: GameState, beside: list[Button]) -> Call:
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
    # In a puzzle or in Play on, the usual move is often the mistake. It must not look like advice.
    advises = bool(scene.table or scene.tutorial or scene.hinted_prompt is scene.prompt)
    return MoveOffer(move, scene.prompt.turn, label, advises and move == scene.suggested)

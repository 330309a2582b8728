"""A game's whole history: its setup and its moves, and the events that follow from them."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from itertools import zip_longest
from random import Random
from typing import Self

import msgspec

from nlk_net.game import record
from nlk_net.game.cards import Card, pack
from nlk_net.game.events import Beat, Dealt, Drew, Ended, Event, Gave, Kept, Led, Threw, Took
from nlk_net.game.game import Game
from nlk_net.game.moves import Move
from nlk_net.game.rules import STANDARD, BadRule, Rules
from nlk_net.game.seats import ANTICLOCKWISE, CLOCKWISE, around, phase_two_step
from nlk_net.game.shuffle import digest, shuffled
from nlk_net.text import Say, mark

_BARE_MOVES: dict[type, Move] = {Drew: "draw", Kept: "keep", Took: "take"}
_CARD_VERBS = {Led: "lead", Beat: "beat", Threw: "throw"}


class Setup(msgspec.Struct, frozen=True, kw_only=True):
    """All that is fixed at the deal. `names` and `cuts` are by seat, and `game` is an id."""

    game: str = ""
    secret: str
    dealer: int
    names: tuple[str, ...]
    cuts: tuple[str, ...]
    rules: Rules = STANDARD


class Fault(Enum):
    SECRET = mark("the secret does not match the deal's commitment.")
    CARDS = mark("the shuffle gives other cards.")
    RULES = mark("the rules do not allow this here.")


class BadEvent(ValueError):
    """The event at `place` in a game's events cannot be true."""

    def __init__(self, place: int, fault: Fault) -> None:
        super().__init__(f"event {place}: {fault.value}")
        self.place = place
        self.fault = fault


class Replay:
    """A game with its history.

    `game` is the position after `moves`, and `events` are all that happened, from `dealt` on.
    The deck follows from the setup's secret and cuts, unless one is given.
    """

    next_commitment = ""  # The `ended` event announces it.

    def __init__(self, setup: Setup, moves: Iterable[Move] = (), deck: Sequence[Card] = ()) -> None:
        self.setup = setup
        self.moves: list[Move] = []
        self._deck = deck or shuffled(setup.secret, setup.cuts)
        self.game = self.game_at(0)
        dealt = Dealt(
            game=setup.game,
            dealer=setup.dealer,
            commitment=digest(setup.secret),
            names=setup.names,
            cards=self.game.first_cards,
            cuts=setup.cuts,
            rules=setup.rules.options(),
        )
        self.events: list[Event] = [dealt]
        for move in moves:
            self.play(move)

    @classmethod
    def from_events(cls, events: Sequence[Event], rules: Rules, random: Random) -> Self:
        """Return the game that these events tell. Raises `ValueError` if they tell none.

        `random` orders the cards that are still in the talon. The secret may not be known, so the
        shuffle is not checked.
        """
        if not events or not isinstance(events[0], Dealt):
            raise BadEvent(0, Fault.RULES)
        dealt = events[0]
        seen = [card for _, card in _cards_seen(dealt, events, phase_two_step(rules))]
        unseen = [card for card in pack(len(dealt.cards)) if card not in seen]
        random.shuffle(unseen)
        # Only the last event of a finished game tells the secret and the next commitment.
        end = events[-1] if isinstance(events[-1], Ended) else Ended("")
        setup = Setup(
            game=dealt.game,
            secret=end.secret,
            dealer=dealt.dealer,
            names=dealt.names,
            cuts=dealt.cuts,
            rules=rules,
        )
        replay = cls(setup, deck=seen + unseen)
        replay.events[0] = dealt
        replay.next_commitment = end.next_commitment
        while (start := len(replay.events)) < len(events):
            move = move_behind(events[start], replay.game)
            if move not in replay.game.legal_moves:
                raise BadEvent(start, Fault.RULES)
            for place, event in enumerate(replay.play(move), start):
                if place < len(events) and event != events[place]:
                    raise BadEvent(place, Fault.RULES)
        return replay

    @classmethod
    def from_record(cls, data: bytes, say: Say = str.format) -> Self:
        """Return a saved game, with its shuffle and every move checked. Raises `BadRecord`."""
        saved = record.decode(data, say)
        if not saved.finished:
            reason = say("the record stops before the game ends.")
            raise record.BadRecord(saved.lines[-1], reason, say)
        return cls._checked(saved, say)

    @classmethod
    def _checked(cls, saved: record.Record, say: Say) -> Self:
        try:
            if saved.finished:
                check_shuffle(saved.events)
            rules = STANDARD.with_options(saved.header.rules)
            return cls.from_events(saved.events, rules, Random(0))
        except BadRule:
            line, reason = 1, say("this nlk does not know one of these house rules.")
        except BadEvent as error:
            line, reason = saved.lines[error.place], say(error.fault.value)
        except (ValueError, LookupError):  # No pack holds the cards that were dealt and drawn.
            line, reason = saved.lines[0], say(Fault.CARDS.value)
        raise record.BadRecord(line, reason, say)

    def play(self, move: Move) -> list[Event]:
        """Make a move as `Game.play` does, and add it and its events to the history."""
        events = self.game.play(move)
        if outcome := self.game.outcome:
            events[-1] = Ended(
                outcome.reason, outcome.loser, self.setup.secret, self.next_commitment
            )
        self.moves.append(move)
        self.events += events
        return events

    def game_at(self, n: int) -> Game:
        """Return a new `Game`, as it stood after the first `n` moves. Raises `IndexError`."""
        if not 0 <= n <= len(self.moves):
            raise IndexError(f"this game has positions 0 to {len(self.moves)}, not {n}")
        setup = self.setup
        game = Game(self._deck, players=len(setup.cuts), dealer=setup.dealer, rules=setup.rules)
        for move in self.moves[:n]:
            game.play(move)
        return game

    def until(self, n: int) -> "Replay":
        """Return a new `Replay` of the first `n` moves, to play on from there."""
        return Replay(self.setup, self.moves[:n], self._deck)

    def steps(self) -> Iterator[tuple[Game, Move, int]]:
        """Yield for each move the game before it, the move, and the number of events before it.

        It is the same `Game` each time, so copy it to keep a position.
        """
        game, events = self.game_at(0), 1
        for move in self.moves:
            yield game, move, events
            events += len(game.play(move))


def check_record(saved: record.Record, say: Say = str.format) -> Replay:
    """Return a record's game with every move checked. Raises `BadRecord`.

    The shuffle is checked only if the record is finished, since the last event tells the secret.
    """
    return Replay._checked(saved, say)


def check_shuffle(events: Sequence[Event]) -> None:
    """Check a finished game's cards against its secret, under any rules. Raises `BadEvent`."""
    dealt, ended = events[0], events[-1]
    assert isinstance(dealt, Dealt)
    if not isinstance(ended, Ended) or digest(ended.secret) != dealt.commitment:
        raise BadEvent(len(events) - 1, Fault.SECRET)
    # The player who was dealt to first also moves first, which tells the direction of the deal.
    opener = next((event.seat for event in events if isinstance(event, Drew | Gave)), None)
    dealt_clockwise = opener == (dealt.dealer + CLOCKWISE) % len(dealt.cards)
    seen = _cards_seen(dealt, events, CLOCKWISE if dealt_clockwise else ANTICLOCKWISE)
    deck = shuffled(ended.secret, dealt.cuts)
    # If the game shows too few cards, its last event is at fault.
    for shown, card in zip_longest(seen, deck):
        place, shown_card = shown if shown else (len(events) - 1, None)
        if shown_card != card:
            raise BadEvent(place, Fault.CARDS)


def _cards_seen(dealt: Dealt, events: Sequence[Event], step: int) -> list[tuple[int, Card]]:
    """Return the known cards from the deck's top on, each with the place of its event.

    `step` is the direction of the deal.
    """
    seen = [(0, dealt.cards[seat]) for seat in around(dealt.dealer + step, step, len(dealt.cards))]
    for place, event in enumerate(events):
        if isinstance(event, Drew):
            seen.append((place, event.card))
    return seen


def move_behind(event: Event, game: Game) -> Move:
    """Return the next move on the way to this event, or "" if no move causes it."""
    # A pass causes no event. So a player who is asked to throw in has passed, unless they threw.
    threw = isinstance(event, Threw) and event.seat == game.to_move
    if "pass" in game.legal_moves and not threw:
        return "pass"
    if isinstance(event, Led | Beat | Threw):
        return f"{_CARD_VERBS[type(event)]} {event.card}"
    if isinstance(event, Gave):
        return f"give {event.to}"
    return _BARE_MOVES.get(type(event), "")

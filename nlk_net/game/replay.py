"""A game's whole history: its setup and its moves, and the events that follow from them."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from random import Random
from typing import Self

import msgspec

from nlk_net.game import record
from nlk_net.game.cards import Card, pack
from nlk_net.game.events import Beat, Dealt, Drew, Ended, Event, Gave, Kept, Led, Threw, Took
from nlk_net.game.game import Game
from nlk_net.game.moves import Move
from nlk_net.game.rules import STANDARD, BadRule, Rules
from nlk_net.game.seats import ANTICLOCKWISE, CLOCKWISE, around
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
    def __init__(self, place: int, fault: Fault) -> None:
        super().__init__(f"event {place}: {fault.value}")
        self.place, self.fault = place, fault


class Replay:
    """`game` is the position after `moves`, and `events` all that happened, from `dealt` on.

    The deck follows from the setup's secret and cuts, unless one is given.
    """

    next_commitment = ""  # for the `ended` event

    def __init__(self, setup: Setup, moves: Iterable[Move] = (), deck: Sequence[Card] = ()) -> None:
        self.setup = setup
        self.moves: list[Move] = []
        self._deck = deck or shuffled(setup.secret, setup.cuts)
        self.game = self.game_at(0)
        commitment, cards, rules = (
            digest(setup.secret),
            self.game.first_cards,
            setup.rules.options(),
        )
        self.events: list[Event] = [
            Dealt(setup.game, setup.dealer, commitment, setup.names, cards, setup.cuts, rules)
        ]
        for move in moves:
            self.play(move)

    @classmethod
    def from_events(cls, events: Sequence[Event], rules: Rules, random: Random) -> Self:
        """The game that these events tell. Raises `ValueError` if they tell none.

        `random` orders the cards that are still in the talon. The secret may not be known, so the
        shuffle is not checked.
        """
        if not (events and isinstance(dealt := events[0], Dealt)):
            raise BadEvent(0, Fault.RULES)
        seen = [card for _, card in _cards_seen(dealt, events, rules.direction == "anticlockwise")]
        unseen = [card for card in pack(len(dealt.cards)) if card not in seen]
        random.shuffle(unseen)
        end = events[-1] if isinstance(events[-1], Ended) else Ended("")
        fixed = {name: getattr(dealt, name) for name in ("game", "dealer", "names", "cuts")}
        replay = cls(Setup(secret=end.secret, rules=rules, **fixed), deck=seen + unseen)
        replay.events[0], replay.next_commitment = dealt, end.next_commitment
        while (start := len(replay.events)) < len(events):
            move = _move_behind(events[start], replay.game)
            if move not in replay.game.legal_moves:
                raise BadEvent(start, Fault.RULES)
            for place, event in enumerate(replay.play(move), start):
                if place < len(events) and event != events[place]:
                    raise BadEvent(place, Fault.RULES)
        return replay

    @classmethod
    def from_record(cls, data: bytes, say: Say = str.format) -> Self:
        """A saved game, with its shuffle and every move checked. Raises `BadRecord`."""
        saved = record.decode(data, say)
        try:
            check_shuffle(saved.events)
            return cls.from_events(
                saved.events, STANDARD.with_options(saved.header.rules), Random()
            )
        except BadRule:
            line, reason = 1, say("this nlk does not know one of these house rules.")
        except BadEvent as error:
            line, reason = saved.lines[error.place], say(error.fault.value)
        raise record.BadRecord(line, reason, say)

    def play(self, move: Move) -> list[Event]:
        """As `Game.play`, and the move and its events are added to the history."""
        events = self.game.play(move)
        if outcome := self.game.outcome:
            events[-1] = Ended(
                outcome.reason, outcome.loser, self.setup.secret, self.next_commitment
            )
        self.moves.append(move)
        self.events += events
        return events

    def game_at(self, n: int) -> Game:
        """A new `Game`, as it stood after the first `n` moves. Raises `IndexError`."""
        if not 0 <= n <= len(self.moves):
            raise IndexError(f"this game has positions 0 to {len(self.moves)}, not {n}")
        setup = self.setup
        game = Game(self._deck, players=len(setup.cuts), dealer=setup.dealer, rules=setup.rules)
        for move in self.moves[:n]:
            game.play(move)
        return game

    def until(self, n: int) -> "Replay":
        """A new `Replay` of the first `n` moves, to play on from there."""
        return Replay(self.setup, self.moves[:n], self._deck)

    def steps(self) -> Iterator[tuple[Game, Move, int]]:
        """Each move, with the game and the number of events before it. The game is reused."""
        game, events = self.game_at(0), 1
        for move in self.moves:
            yield game, move, events
            events += len(game.play(move))


def check_shuffle(events: Sequence[Event]) -> None:
    """Hold a finished game's cards against its secret, under any rules. Raises `BadEvent`."""
    dealt, ended = events[0], events[-1]
    assert isinstance(dealt, Dealt)
    if not isinstance(ended, Ended) or digest(ended.secret) != dealt.commitment:
        raise BadEvent(len(events) - 1, Fault.SECRET)
    # The player who was dealt to first also moves first.
    opener = next((event.seat for event in events if isinstance(event, Drew | Gave)), None)
    seen = _cards_seen(dealt, events, opener != (dealt.dealer + CLOCKWISE) % len(dealt.cards))
    deck = shuffled(ended.secret, dealt.cuts)
    for (place, card), real in zip([*seen, (len(events) - 1, "")], [*deck, ""], strict=False):
        if card != real:
            raise BadEvent(place, Fault.CARDS)


def _cards_seen(
    dealt: Dealt, events: Sequence[Event], anticlockwise: bool
) -> list[tuple[int, Card]]:
    """From the top of the deck on, each with the place of the event that shows it."""
    step = ANTICLOCKWISE if anticlockwise else CLOCKWISE
    seen = [(0, dealt.cards[seat]) for seat in around(dealt.dealer + step, step, len(dealt.cards))]
    return seen + [(n, event.card) for n, event in enumerate(events) if isinstance(event, Drew)]


def _move_behind(event: Event, game: Game) -> Move:
    """A pass causes no event. So a player who is asked to throw in passed, unless they threw."""
    if "pass" in game.legal_moves and not (isinstance(event, Threw) and event.seat == game.to_move):
        return "pass"
    if isinstance(event, Led | Beat | Threw):
        return f"{_CARD_VERBS[type(event)]} {event.card}"
    return f"give {event.to}" if isinstance(event, Gave) else _BARE_MOVES.get(type(event), "")

"""A game as its public events show it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import StrEnum, auto
from random import Random
from typing import Self

from nlk_net.bots import Turn
from nlk_net.game import BadRule, Card, Replay, Rules, events
from nlk_net.game.cards import ACE, ORDER, RANK, SUIT, SUITS, pack
from nlk_net.game.moves import BARE_VERBS, CARD_VERBS
from nlk_net.game.seats import around, phase_one_step, phase_two_step
from nlk_net.protocol.replies import Prompt


class Aids(StrEnum):
    """Which of the others' cards are shown, to spare the player's memory."""

    NONE = auto()
    TRUMPS = auto()  # and aces
    ALL = auto()


class GameState:
    """Events that cannot be true raise `ValueError` or `LookupError`."""

    def __init__(
        self, dealt: events.Dealt, seat: int | None, options: Mapping[str, object]
    ) -> None:
        self.dealt = dealt
        self.options = dict(options)
        self.rules = known_rules(options)
        self.events: list[events.Event] = []
        self.seat = seat  # ours; None for a watcher
        self.names = dealt.names
        self.hands = [[_known(card)] for card in dealt.cards]  # in phase one, top card last
        self.talon = len(pack(len(dealt.names))) - len(dealt.names)
        self.draws: list[Card] = []
        self.drawn: Card | None = None
        self.gave_own = False  # whether the last card placed came off a stack
        self.trump: str | None = None
        self.attacker: int | None = None
        self.defender: int | None = None
        self.table: list[Card] = []
        self.out: list[int] = []
        self.ended: events.Ended | None = None
        self.levels: tuple[str, ...] = ()  # as in a record, if they are known
        if not len(dealt.names) == len(dealt.cards) == len(dealt.cuts):
            raise ValueError("the deal's lists differ in length")
        self._check_seats(dealt.dealer, seat)

    @classmethod
    def of(cls, replay: Replay, seat: int | None) -> Self:
        return cls.after(replay.events, seat, replay.setup.rules)

    @classmethod
    def after(cls, history: Sequence[events.Event], seat: int | None, rules: Rules) -> Self:
        dealt = history[0]
        assert isinstance(dealt, events.Dealt)
        game = cls(dealt, seat, rules.options())
        for event in history:
            game.apply(event)
        return game

    @property
    def step(self) -> int:
        """Which way play goes now."""
        return (phase_one_step if self.trump is None else phase_two_step)(self.rules)

    def sorted_hand(self, seat: int) -> list[Card]:
        """As a person holds it: by suit, trumps last."""
        return sorted(
            self.hands[seat],
            key=lambda card: (SUIT[card] == self.trump, SUITS.index(SUIT[card]), ORDER[card]),
        )

    def shown_hand(self, seat: int, aids: Aids) -> list[Card]:
        hand = self.sorted_hand(seat)
        if aids is Aids.ALL or seat == self.seat:
            return hand
        return [card for card in hand if aids is Aids.TRUMPS and self.matters(card)]

    def matters(self, card: Card) -> bool:
        return SUIT[card] == self.trump or RANK[card] == ACE

    def allows(self, prompt: Prompt) -> bool:
        """Whether the prompt could be about this position, and so can be shown."""
        if self.seat is None or self.seat != prompt.view.seat or not prompt.legal:
            return False
        hand = self.hands[self.seat]
        if self.trump is None:
            moves = [f"give {seat}" for seat, stack in enumerate(self.hands) if stack]
            sound = prompt.view.phase == 1 and (self.drawn or hand or prompt.legal == ("draw",))
        else:
            moves = [f"{verb} {card}" for verb in CARD_VERBS for card in hand]
            sound = prompt.view.phase == 2 and (self.table or "take" not in prompt.legal)
        return bool(sound) and set(prompt.legal) <= {*moves, *BARE_VERBS}

    def turn(self, prompt: Prompt, random: Random) -> Turn:
        """What a bot is given at this prompt."""
        legal, view, seen = prompt.legal, prompt.view, tuple(self.events)
        return Turn(
            legal=legal,
            view=view,
            random=random,
            rules=self.rules,
            events=seen,
            seconds=prompt.seconds,
        )

    def apply(self, event: events.Event) -> None:
        self._check_seats(*(getattr(event, name, None) for name in ("seat", "to", "loser")))
        if self.ended or (self.events and isinstance(event, events.Dealt)):
            raise ValueError("not of this game")
        in_phase_one = isinstance(event, events.Drew | events.Kept | events.Gave | events.Trump)
        if in_phase_one != (self.trump is None) and not isinstance(
            event, events.Dealt | events.Ended
        ):
            raise ValueError("not of this phase")
        self.events.append(event)
        match event:
            case events.Drew(_, card):
                self.drawn = _known(card)
                self.draws.append(card)
                self.talon -= 1
            case events.Kept(seat, card):
                self._place(card, seat, seat)
            case events.Gave(seat, to, card):
                self._place(card, seat, to)
            case events.Trump(seat, card):
                self.trump = SUIT[card]
                self._next_bout(seat)
            case events.Led(seat, to, card):
                self.attacker, self.defender = seat, to
                self._lay(card, seat)
            case events.Beat(seat, card) | events.Threw(seat, card):
                self._lay(card, seat)
            case events.Took(seat, cards):
                self.hands[seat] += cards
                self._clear(cards, next_attacker=seat + self.step)
            case events.Discarded(cards):
                after_take = isinstance(self.events[-2], events.Took)
                self._clear(cards, self.attacker if after_take else self.defender)
            case events.Out(seat):
                self.out.append(seat)
            case events.Ended():
                self.ended = event

    def _place(self, card: Card, seat: int, to: int) -> None:
        self.gave_own = card != self.drawn
        if self.gave_own:
            self.hands[seat].remove(card)
        self.drawn = None
        self.hands[to].append(card)

    def _lay(self, card: Card, seat: int) -> None:
        self.hands[seat].remove(card)
        self.table.append(card)

    def _clear(self, cards: tuple[Card, ...], next_attacker: int | None) -> None:
        for card in cards:
            self.table.remove(card)
        self._next_bout(next_attacker or 0)

    def _next_bout(self, first: int) -> None:
        holding = [seat for seat in around(first, self.step, len(self.names)) if self.hands[seat]]
        self.attacker, self.defender = holding[:2] if len(holding) > 1 else (None, None)

    def _check_seats(self, *seats: int | None) -> None:
        if any(seat is not None and not 0 <= seat < len(self.names) for seat in seats):
            raise ValueError("no such seat")


def _known(card: Card) -> Card:
    if card not in ORDER:
        raise ValueError("no such card")
    return card


def known_rules(options: Mapping[str, object]) -> Rules:
    """Without any option that only a newer version knows."""
    rules = Rules()
    for name, value in options.items():
        with suppress(BadRule):
            rules = rules.with_options({name: value})
    return rules

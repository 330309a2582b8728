"""A game as a client follows it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import StrEnum, auto
from random import Random
from typing import Self

from nlk_net.bots import Turn
from nlk_net.game import BadRule, Card, Replay, Rules, events
from nlk_net.game.cards import ACE, ORDER, RANK, SUIT, SUITS
from nlk_net.game.public_state import PublicState
from nlk_net.protocol.replies import Prompt


class Aids(StrEnum):
    """Which of the others' cards are shown, to spare the player's memory."""

    NONE = auto()
    TRUMPS = auto()  # The aces are shown too.
    ALL = auto()


class GameState(PublicState):
    """A game's public state, as one player or watcher follows it."""

    def __init__(
        self, dealt: events.Dealt, seat: int | None, options: Mapping[str, object]
    ) -> None:
        super().__init__(dealt, known_rules(options))
        self.check_seat(seat)
        self.options = dict(options)
        self.seat = seat  # A watcher has no seat.
        # If we know who plays each seat, the levels say so in the words of a record.
        self.levels: tuple[str, ...] = ()

    @classmethod
    def of(cls, replay: Replay, seat: int | None) -> Self:
        """Return the state at the end of the replay's moves."""
        return cls.after(replay.events, seat, replay.setup.rules)

    @classmethod
    def after(cls, history: Sequence[events.Event], seat: int | None, rules: Rules) -> Self:
        """Return the state after these events, of which the first is the deal."""
        dealt = history[0]
        assert isinstance(dealt, events.Dealt)
        game = cls(dealt, seat, rules.options())
        for event in history:
            game.apply(event)
        return game

    def sorted_hand(self, seat: int) -> list[Card]:
        """Return a hand as a person holds it: by suit and then by rank, with the trumps last."""
        return sorted(
            self.hands[seat],
            key=lambda card: (SUIT[card] == self.trump, SUITS.index(SUIT[card]), ORDER[card]),
        )

    def shown_hand(self, seat: int, aids: Aids) -> list[Card]:
        """Return those of a seat's cards that the player is shown, sorted."""
        hand = self.sorted_hand(seat)
        if aids is Aids.ALL or seat == self.seat:
            return hand
        if aids is Aids.TRUMPS:
            return [card for card in hand if self.matters(card)]
        return []

    def matters(self, card: Card) -> bool:
        """Return whether a card is one of those most worth remembering: a trump or an ace."""
        return SUIT[card] == self.trump or RANK[card] == ACE

    def turn(self, prompt: Prompt, random: Random) -> Turn:
        """Return what a bot is given at this prompt."""
        return Turn(
            legal=prompt.legal,
            view=prompt.view,
            random=random,
            rules=self.rules,
            events=tuple(self.events),
            seconds=prompt.seconds,
        )


def known_rules(options: Mapping[str, object]) -> Rules:
    """Return the rules with these options, leaving out any that only a newer version knows."""
    rules = Rules()
    for name, value in options.items():
        with suppress(BadRule):
            rules = rules.with_options({name: value})
    return rules


def knows_all_rules(options: Mapping[str, object]) -> bool:
    """Return whether this version knows each of these options, and its value."""
    try:
        Rules().with_options(options)
    except BadRule:
        return False
    return True

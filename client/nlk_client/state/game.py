"""A game as a client follows it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import StrEnum, auto
from random import Random
from typing import Self

from nlk_net.bots import Turn
from nlk_net.game import BadRule, Card, Replay, Rules, events
from nlk_net.game.cards import ACE, ORDER, RANK, SUIT, SUITS
from nlk_net.game.moves import BARE_VERBS, CARD_VERBS
from nlk_net.game.public_state import PublicState
from nlk_net.protocol.replies import Prompt


class Aids(StrEnum):
    """Which of the others' cards are shown, to spare the player's memory."""

    NONE = auto()
    TRUMPS = auto()  # and aces
    ALL = auto()


class GameState(PublicState):
    """A game's public state, as one player or watcher follows it."""

    def __init__(
        self, dealt: events.Dealt, seat: int | None, options: Mapping[str, object]
    ) -> None:
        super().__init__(dealt, known_rules(options))
        self.check_seat(seat)
        self.options = dict(options)
        self.seat = seat  # ours; None for a watcher
        self.levels: tuple[str, ...] = ()  # as in a record, if they are known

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


def known_rules(options: Mapping[str, object]) -> Rules:
    """Without any option that only a newer version knows."""
    rules = Rules()
    for name, value in options.items():
        with suppress(BadRule):
            rules = rules.with_options({name: value})
    return rules

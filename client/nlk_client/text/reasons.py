"""What a move leads to, as a fact that anybody could check on the table."""

from collections.abc import Sequence

from nlk_client.i18n import tr, trn
from nlk_client.text.style import Style, card_count, listed
from nlk_net.bots.search.solver import after
from nlk_net.bots.yardstick import yardstick
from nlk_net.game import Card, Game, Move
from nlk_net.game.bits import Bits, cards_in
from nlk_net.game.cards import SUIT, beats
from nlk_net.game.game import phase_of
from nlk_net.game.moves import split
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.phase_two import PhaseTwo
from nlk_net.game.seats import phase_two_step


def reason(
    game: Game, move: Move, names: Sequence[str], style: Style, *, alone: bool = True
) -> str:
    """For the seat to move. It is not `alone` where another move's reason stands beside it."""
    phase = phase_of(game)
    if isinstance(phase, PhaseOne):
        return _in_phase_one(phase, move, names, style)
    return _Bout(phase, names, style).reason(move, alone=alone)


def _in_phase_one(phase: PhaseOne, move: Move, names: Sequence[str], style: Style) -> str:
    seat, (verb, target) = phase.to_move, split(move)
    if phase.legal == ("draw",):
        return ""
    card = style.card(phase.drawn or phase.stacks[seat][-1])
    if verb != "give":
        held = card_count(len(phase.stacks[seat]) + bool(phase.drawn))
        return tr("{card} stays with you, in a stack of {cards}.", card=card, cards=held)
    to, players = int(target), len(phase.stacks)
    values = {"name": names[to], "card": card, "cards": card_count(len(phase.stacks[to]))}
    place = (to - seat) * phase_two_step(phase.rules) % players
    if place == 1:
        return tr("{name}, whom you will attack, adds {card} to {cards}.", **values)
    if place == players - 1:
        return tr("{name}, who will attack you, adds {card} to {cards}.", **values)
    return tr("{name}, who is no neighbour of yours, adds {card} to {cards}.", **values)


class _Bout:
    def __init__(self, phase: PhaseTwo, names: Sequence[str], style: Style) -> None:
        self._phase, self._names, self._style = phase, names, style
        self._seat, self._defender = phase.to_move, names[phase.defender]

    def reason(self, move: Move, *, alone: bool) -> str:
        phase, (verb, card) = self._phase, split(move)
        if card and phase.hands[self._seat].bit_count() == 1:
            return tr("It is your last card.")
        if card:
            return self._after_beating(move) if verb == "beat" else self._after_attacking(move)
        if not alone:
            return self._after_declining(move)
        # Taking and passing are told by what the cheapest card would have done.
        other = yardstick(phase.legal[:-1], phase.trump)
        kept = self._style.card(split(other)[1])
        if verb == "pass":
            outcome = self._after_attacking(other)
            return tr("You keep {card}. If you throw it in: {outcome}", card=kept, outcome=outcome)
        outcome = self._after_beating(other)
        return tr("You keep {card}. If you beat with it: {outcome}", card=kept, outcome=outcome)

    def _after_declining(self, move: Move) -> str:
        phase = after(self._phase, move)
        if phase.outcome:
            return tr("That ends the game.")
        name = self._names[phase.to_move]
        if phase.table:
            return tr("{name} may still throw in.", name=name)
        if phase.attacker == self._seat:
            return tr("The bout ends, and you attack next.")
        if phase.defender == self._seat:
            return tr("The bout ends, and {name} attacks you next.", name=name)
        return tr(
            "The bout ends, and {name} attacks {to} next.",
            name=name,
            to=self._names[phase.defender],
        )

    def _after_attacking(self, move: Move) -> str:
        phase, card = after(self._phase, move), split(move)[1]
        values = {"name": self._defender, "card": self._style.card(card)}
        if len(phase.legal) == 1:
            return tr("{name} cannot beat {card}, and must take it.", **values)
        answers = [split(answer)[1] for answer in phase.legal[:-1]]
        values["cards"] = self._cards(answers)
        if phase.hands[phase.defender].bit_count() == 1:
            return tr("{name} can beat {card} with their last card, {cards}.", **values)
        text = tr("{name} can beat {card} with {cards}.", **values)
        if SUIT[card] != phase.trump and all(SUIT[answer] == phase.trump for answer in answers):
            text = tr("{name} needs a trump to beat {card}, and holds {cards}.", **values)
        beaten = [after(phase, answer) for answer in phase.legal[:-1]]
        follow_ups = [
            bout.hands[self._seat] & bout.ranks if bout.to_move == self._seat else 0
            for bout in beaten
        ]
        if always := [
            c for c in cards_in(follow_ups[0]) if all(c in cards_in(f) for f in follow_ups)
        ]:
            text += " " + tr("Then you can throw in {cards}.", cards=self._cards(always))
        return text

    def _after_beating(self, move: Move) -> str:
        phase = after(self._phase, move)
        if not (throwable := self._throwable(phase)):
            return tr("Nobody can throw in, so the bout is yours.")
        hand = cards_in(phase.hands[self._seat])

        def unbeatable(cards: Bits) -> list[Card]:
            return [
                c for c in cards_in(cards) if not any(beats(own, c, phase.trump) for own in hand)
            ]

        seat = max(throwable, key=lambda seat: len(unbeatable(throwable[seat])))
        cards, too_high = cards_in(throwable[seat]), unbeatable(throwable[seat])
        text = trn(
            "{name} holds {cards}, and can throw it in.",
            "{name} holds {cards}, and can throw them in.",
            len(cards),
            name=self._names[seat],
            cards=self._cards(cards),
        )
        if too_high:
            return f"{text} {tr('You could not beat {cards}.', cards=self._cards(too_high))}"
        return f"{text} {tr('You have an answer.')}"

    def _throwable(self, phase: PhaseTwo) -> dict[int, Bits]:
        """By seat, just after a card was beaten."""
        return {seat: phase.hands[seat] & phase.ranks for seat in phase.to_ask if phase.table}

    def _cards(self, cards: Sequence[Card]) -> str:
        return listed([self._style.card(card) for card in cards])

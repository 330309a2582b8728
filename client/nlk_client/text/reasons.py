"""What a move leads to, as a fact that anybody could check on the table."""

from collections.abc import Sequence

from nlk_client.i18n import tr, trn
from nlk_client.text.style import Style, card_count, listed
from nlk_net.bots.search.solver import after
from nlk_net.bots.yardstick import yardstick
from nlk_net.game import Card, Game, Move
from nlk_net.game.bits import cards_in
from nlk_net.game.cards import SUIT, beats
from nlk_net.game.game import phase_of
from nlk_net.game.moves import split
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.phase_two import PhaseTwo
from nlk_net.game.seats import phase_two_step


def reason(
    game: Game, move: Move, names: Sequence[str], style: Style, *, alone: bool = True
) -> str:
    """Return what a move of the seat to move leads to, or "" if there is nothing to say.

    Pass `alone=False` where the reason for another move is shown beside this one.
    """
    phase = phase_of(game)
    if isinstance(phase, PhaseOne):
        return _in_phase_one(phase, move, names, style)
    return _BoutReasons(phase, names, style).reason(move, alone=alone)


def _in_phase_one(phase: PhaseOne, move: Move, names: Sequence[str], style: Style) -> str:
    if phase.legal == ("draw",):
        return ""
    seat = phase.to_move
    verb, target = split(move)
    card = style.card(phase.drawn or phase.stacks[seat][-1])
    if verb != "give":
        held = len(phase.stacks[seat])
        if phase.drawn:
            held += 1
        return tr(
            "{card} stays with you, in a stack of {cards}.", card=card, cards=card_count(held)
        )
    to = int(target)
    players = len(phase.stacks)
    step = phase_two_step(phase.rules)
    values = {"name": names[to], "card": card, "cards": card_count(len(phase.stacks[to]))}
    if to == (seat + step) % players:
        return tr("{name}, whom you will attack, adds {card} to {cards}.", **values)
    if to == (seat - step) % players:
        return tr("{name}, who will attack you, adds {card} to {cards}.", **values)
    return tr("{name}, who is no neighbour of yours, adds {card} to {cards}.", **values)


class _BoutReasons:
    """It finds the reasons in phase two, by making a move on a copy and looking at the result."""

    def __init__(self, phase: PhaseTwo, names: Sequence[str], style: Style) -> None:
        self._phase = phase
        self._names = names
        self._style = style
        self._seat = phase.to_move

    def reason(self, move: Move, *, alone: bool) -> str:
        phase = self._phase
        verb, card = split(move)
        if card:
            if phase.hands[self._seat].bit_count() == 1:
                return tr("It is your last card.")
            if verb == "beat":
                return self._after_beating(move)
            return self._after_attacking(move)
        if not alone:
            return self._after_declining(move)
        # Taking and passing are explained by what the cheapest card would have done.
        cheapest = yardstick(_card_moves(phase), phase.trump)
        kept = self._style.card(_card_of(cheapest))
        if verb == "pass":
            outcome = self._after_attacking(cheapest)
            return tr("You keep {card}. If you throw it in: {outcome}", card=kept, outcome=outcome)
        outcome = self._after_beating(cheapest)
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
        defender = self._names[phase.defender]
        return tr("The bout ends, and {name} attacks {to} next.", name=name, to=defender)

    def _after_attacking(self, move: Move) -> str:
        phase = after(self._phase, move)
        card = _card_of(move)
        values = {"name": self._names[self._phase.defender], "card": self._style.card(card)}
        answers = [_card_of(answer) for answer in _card_moves(phase)]
        if not answers:
            return tr("{name} cannot beat {card}, and must take it.", **values)
        values["cards"] = self._listed(answers)
        if phase.hands[phase.defender].bit_count() == 1:
            return tr("{name} can beat {card} with their last card, {cards}.", **values)
        if SUIT[card] != phase.trump and all(SUIT[answer] == phase.trump for answer in answers):
            text = tr("{name} needs a trump to beat {card}, and holds {cards}.", **values)
        else:
            text = tr("{name} can beat {card} with {cards}.", **values)
        if follow_ups := self._sure_throw_ins(phase):
            text += " " + tr("Then you can throw in {cards}.", cards=self._listed(follow_ups))
        return text

    def _sure_throw_ins(self, phase: PhaseTwo) -> Sequence[Card]:
        """Return the cards that the player can throw in next, however the defender beats."""
        cards = phase.hands[self._seat]
        for answer in _card_moves(phase):
            beaten = after(phase, answer)
            if beaten.to_move != self._seat:
                return []
            cards &= beaten.ranks
        return cards_in(cards)

    def _after_beating(self, move: Move) -> str:
        phase = after(self._phase, move)
        if not phase.table or not phase.to_ask:
            return tr("Nobody can throw in, so the bout is yours.")
        hand = cards_in(phase.hands[self._seat])

        def throw_ins(seat: int) -> Sequence[Card]:
            return cards_in(phase.hands[seat] & phase.ranks)

        def can_beat(card: Card) -> bool:
            return any(beats(own, card, phase.trump) for own in hand)

        def unbeatable(seat: int) -> list[Card]:
            return [card for card in throw_ins(seat) if not can_beat(card)]

        most_dangerous = max(phase.to_ask, key=lambda seat: len(unbeatable(seat)))
        cards = throw_ins(most_dangerous)
        threat = trn(
            "{name} holds {cards}, and can throw it in.",
            "{name} holds {cards}, and can throw them in.",
            len(cards),
            name=self._names[most_dangerous],
            cards=self._listed(cards),
        )
        if too_high := unbeatable(most_dangerous):
            return threat + " " + tr("You could not beat {cards}.", cards=self._listed(too_high))
        return threat + " " + tr("You have an answer.")

    def _listed(self, cards: Sequence[Card]) -> str:
        return listed([self._style.card(card) for card in cards])


def _card_moves(phase: PhaseTwo) -> Sequence[Move]:
    """Return the legal moves of a defender or a thrower without the last, which is to decline."""
    return phase.legal[:-1]


def _card_of(move: Move) -> Card:
    _, card = split(move)
    return card

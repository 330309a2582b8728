"""The facts that are true of one move in phase two. `contrast.py` chooses among them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise, takewhile

from nlk_net.bots.reasons import facts
from nlk_net.bots.reasons.bout import Bout
from nlk_net.bots.reasons.facts import Cards, Reason, Step
from nlk_net.bots.search.solver import Solver, TooBig, after, cards_left
from nlk_net.game import Card, Move
from nlk_net.game.bits import cards_in
from nlk_net.game.cards import SUIT, beats
from nlk_net.game.moves import split
from nlk_net.game.phase_two import PhaseTwo

_MOST_MOVES_TOLD = 6  # The others' passes are not told, and do not count.
_MOST_CARDS_IN_DUEL = 10  # A reader cannot see through a larger one.
_MOST_DUEL_POSITIONS = 3000


class Outlook:
    """One move of the player's, and the line that is likely to follow it."""

    def __init__(self, before: PhaseTwo, line: Sequence[Move]) -> None:
        self.before = before
        self.seat = before.to_move
        self.verb, self.card = split(line[0])
        self.position = after(before, line[0])
        self.bout = Bout(self.position, took=self.verb == "take")
        self._line = line[1:]

    @property
    def hand(self) -> Cards:
        return cards_in(self.position.hands[self.seat])

    @property
    def attacks(self) -> bool:
        return self.verb in ("lead", "throw")

    def can_beat(self, card: Card) -> bool:
        return any(beats(own, card, self.before.trump) for own in self.hand)

    def would_have_beaten(self, card: Card) -> bool:
        return beats(self.card, card, self.before.trump)

    def is_trump(self, card: Card) -> bool:
        return SUIT[card] == self.before.trump

    def is_weak(self, card: Card) -> bool:
        """Return whether a card beats none that the others hold."""
        others = sum(self.before.hands) - self.before.hands[self.seat]
        return not any(beats(card, other, self.before.trump) for other in cards_in(others))

    @cached_property
    def holds_bout(self) -> bool | None:
        """Return whether the defender, who may be the player, need not take. None is unknown."""
        return self.bout.avoids_take(self.before.defender)

    @cached_property
    def forces_take(self) -> bool | None:
        return self.seat != self.before.defender and self.bout.forces_take(self.seat)

    @cached_property
    def fewest_cards(self) -> int | None:
        return self.bout.fewest_cards(self.seat)

    def at_once(self) -> Reason:
        """Return what the move itself does, or what the next player can do about it."""
        if not self.hand:
            return (facts.LastCard(),)
        if self.verb == "take":
            taken = self.position.hands[self.seat] & ~self.before.hands[self.seat]
            return (facts.Takes(cards_in(taken)),)
        if self.verb == "beat":
            return self._after_beating()
        if not self.attacks:
            return ()
        defender = self.before.defender
        answers = self._answers()
        if not answers:
            return (facts.CannotBeat(defender, self.card),)
        if self.forces_take:
            return (facts.ForcesTake(defender),)
        return (facts.CanBeat(defender, self.card, answers),)

    def needs_trump(self) -> Reason:
        if not self.attacks or self.is_trump(self.card):
            return ()
        answers = self._answers()
        if answers and all(map(self.is_trump, answers)):
            return (facts.NeedsTrump(self.before.defender, self.card),)
        return ()

    def follow_ups(self) -> dict[Card, set[Card]]:
        """Return for each answer to this attack the cards that the player can then throw in."""
        return {
            answer: {
                card
                for seat, card, _ in _throw_ins(after(self.position, f"beat {answer}"))
                if seat == self.seat
            }
            for answer in (self._answers() if self.attacks else ())
        }

    def _answers(self) -> Cards:
        """Return the cards that beat this attack. The one in the likely line comes first."""
        moves = sorted(self.position.legal[:-1], key=lambda move: move not in self._line[:1])
        return tuple(split(move)[1] for move in moves)

    def _after_beating(self) -> Reason:
        if not self.position.table:
            return (facts.NoThrowIn(),)
        if self.holds_bout:
            return (facts.HoldsBout(self.seat),)
        # The card that the likely line throws in comes first.
        throw_ins = sorted(
            _throw_ins(self.position), key=lambda each: f"throw {each[1]}" not in self._line
        )
        for seat, card, _ in throw_ins:
            if not self.can_beat(card):
                return (facts.UnbeatableThrowIn(seat, card),)
        for seat, card, position in throw_ins:
            if Bout(position).avoids_take(self.seat) is False:
                return (facts.ForcingThrowIn(seat, card),)
        return ()

    # The methods below follow the likely line.

    def told(self, steps: Sequence[Step]) -> list[Step]:
        return [step for step in steps if step.move != "pass" or step.seat == self.seat]

    def lays_in_this_bout(self, card: Card) -> bool:
        steps = takewhile(lambda each: each[1].table, self._whole_line[0])
        return any(split(step.move)[1] == card for step, _ in steps)

    @cached_property
    def _path(self) -> list[tuple[facts.Line, PhaseTwo]]:
        """Return each start of the line that is short enough to tell, and the position after."""
        position, steps, forced = self.position, list[Step](), True
        path = [(facts.Line((), forced=True), position)]
        rest = list(self._line)
        while position.legal and (rest or len(position.legal) == 1):
            move = rest.pop(0) if rest else position.legal[0]
            forced = forced and len(position.legal) == 1
            steps.append(Step(position.to_move, move))
            if len(self.told(steps)) > _MOST_MOVES_TOLD:
                break
            position = after(position, move)
            path.append((facts.Line(tuple(steps), forced), position))
        return path

    @property
    def line_has_no_take(self) -> bool:
        """Return whether the likely line ends this bout without a take."""
        ends = (line for line, position in self._path if not position.table)
        line = next(ends, None)
        return line is not None and all(step.move != "take" for step in line.steps)

    def to_the_end(self) -> Reason:
        """Return the line if it soon leaves the player out or the loser, with that result."""
        for line, position in self._path:
            if not position.hands[self.seat]:
                return line, facts.IsOut(self.seat)
            if position.outcome and position.outcome.loser == self.seat:
                return line, facts.Loses()
        return ()

    @cached_property
    def next_bout(self) -> PhaseTwo | None:
        """Return the start of the next bout, if the line comes to one with the player in it."""
        position = next((position for _, position in self._path if not position.table), None)
        if position and position.legal and self.seat in position.in_play:
            return position
        return None

    @cached_property
    def unanswerable(self) -> Cards:
        """Return the cards of the next bout's attacker that its defender cannot beat."""
        bout = self.next_bout
        assert bout
        leads = (after(bout, move) for move in bout.legal)
        return tuple(position.table[0] for position in leads if position.legal == ("take",))

    def to_next_bout(self) -> Reason:
        """Return the line to the next bout, who attacks in it, and how the player then stands."""
        bout = self.next_bout
        if bout is None:
            return ()
        line = next(line for line, position in self._path if position is bout)
        gone = [facts.IsOut(seat) for seat in self.before.in_play if seat not in bout.in_play]
        reason: Reason = (line, *gone, facts.AttacksNext(bout.attacker, bout.defender))
        if self.seat not in (bout.attacker, bout.defender):
            return reason
        if self.unanswerable:
            return *reason, facts.CannotAnswer(bout.defender, self.unanswerable)
        return *reason, facts.AnswersAll(bout.defender)

    def to_duel(self) -> Reason:
        """Return the line to the first small duel that the player is in, and how that one ends."""
        for line, position in self._path:
            is_duel = len(position.in_play) == 2 and self.seat in position.in_play
            if position.table or not is_duel or cards_left(position) > _MOST_CARDS_IN_DUEL:
                continue
            (other,) = set(position.in_play) - {self.seat}
            with suppress(TooBig):
                duel = facts.Duel(
                    seat=other,
                    own=cards_in(position.hands[self.seat]),
                    other=cards_in(position.hands[other]),
                    leads=position.attacker == self.seat,
                    safe=Solver(self.seat, _MOST_DUEL_POSITIONS).is_safe(position),
                )
                return line, duel
        return ()

    @cached_property
    def _whole_line(self) -> tuple[list[tuple[Step, PhaseTwo]], PhaseTwo]:
        """Return each step of the line with the position before it, and the position at its end."""
        position, steps = self.position, []
        for move in self._line:
            steps.append((Step(position.to_move, move), position))
            position = after(position, move)
        return steps, position

    def _attacks_on_player(self) -> Iterator[tuple[int, Card, Move, PhaseTwo]]:
        """Yield each attack of the line on the player, with their answer and its position."""
        for (attack, _), (answer, position) in pairwise(self._whole_line[0]):
            if answer.seat == self.seat and position.legal[-1] == "take":
                yield attack.seat, position.table[-1], answer.move, position

    def forced_takes(self) -> list[facts.TakesLater]:
        return [
            facts.TakesLater(seat, card)
            for seat, card, _, position in self._attacks_on_player()
            if position.legal == ("take",)
        ]

    def use_of(self, card: Card) -> Reason:
        """Return how this card serves the player in the line, if it does more than go as a lead."""
        for seat, attack, answer, _ in self._attacks_on_player():
            if answer == f"beat {card}":
                return (facts.BeatsLater(card, seat, attack),)
        for step, _ in self._whole_line[0]:
            if step == Step(self.seat, f"throw {card}"):
                return (facts.ThrowsLater(card),)
        return ()

    def in_summary(self, turning_point: Reason) -> Reason:
        """Return the whole line untold, with one thing that happens in it, and how it ends."""
        steps, end = self._whole_line
        line = facts.Line(tuple(step for step, _ in steps), forced=False, told=False)
        if not end.hands[self.seat]:
            takes = line.steps.count(Step(self.seat, "take"))
            return line, *turning_point, facts.OutAfter(takes)
        if end.outcome and end.outcome.loser == self.seat:
            return line, *turning_point, facts.LosesWith(cards_in(end.hands[self.seat]))
        return ()


def _throw_ins(asked: PhaseTwo) -> list[tuple[int, Card, PhaseTwo]]:
    """Return each card that can be thrown in next, with its seat and the position after it."""
    found = []
    while asked.table:
        for move in asked.legal[:-1]:
            found.append((asked.to_move, split(move)[1], after(asked, move)))
        asked = after(asked, "pass")
    return found

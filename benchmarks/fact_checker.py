"""A check of every fact in the coach's reasons, which shares no code with them.

It takes from them only the names and fields of the facts. All that it knows of the game, even which
card beats which, it learns by playing moves through `Game`.
"""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import TypeAlias, assert_never

from nlk_net.bots.reasons import facts
from nlk_net.game import Card, Game, IllegalMove, Move

# It is given the game just after a bout, and whether the defender took.
Goal: TypeAlias = Callable[[Game, bool], bool]


def false_facts(before: Game, move: Move, reason: facts.Reason) -> list[facts.Fact]:
    """Return those facts of a reason for this move that are not true."""
    check = _Check(before, move, _after(before, move))
    return [fact for fact in reason if not check.holds(fact)]


def _after(game: Game, *moves: Move) -> Game:
    game = game.copy()
    for move in moves:
        game.play(move)
    return game


def _hand(game: Game, seat: int) -> set[Card]:
    return set(game.view(seat).hand)


@cache
def _beats(card: Card, attack: Card, trump: str | None) -> bool:
    # Nine seats have every card in their pack.
    duel = Game.from_text(f"2 {attack}/{card}{'/out' * 7} - {trump} 0 0 1 0 0 -")
    return f"beat {card}" in _after(duel, f"lead {attack}").legal_moves


def _is_in_bout(game: Game) -> bool:
    return game.outcome is None and bool(game.view(0).table)


def _thrown_in(game: Game, thrower: int, card: Card) -> Game | None:
    """Return the game after that throw-in, with those before passing, or None if there is none."""
    while "pass" in game.legal_moves:
        if game.to_move == thrower and f"throw {card}" in game.legal_moves:
            return _after(game, f"throw {card}")
        game = _after(game, "pass")
    return None


def _can_force(game: Game, took: bool, side: Collection[int], goal: Goal) -> bool:
    """Return whether these seats can reach the goal by the end of the bout."""
    known: dict[Hashable, bool] = {}

    def reaches(game: Game, took: bool) -> bool:
        if not _is_in_bout(game):
            return goal(game, took)
        if game.key() not in known:
            ends = (reaches(_after(game, move), move == "take") for move in game.legal_moves)
            known[game.key()] = any(ends) if game.to_move in side else all(ends)
        return known[game.key()]

    return reaches(game, took)


def _can_survive(start: Game, seat: int) -> bool:
    known: dict[Hashable, bool] = {}

    def survives(game: Game) -> bool:
        if game.outcome:
            return game.outcome.loser != seat
        if game.key() not in known:
            ends = (survives(_after(game, move)) for move in game.legal_moves)
            known[game.key()] = any(ends) if game.to_move == seat else all(ends)
        return known[game.key()]

    return survives(start)


@dataclass
class _Check:
    before: Game
    move: Move
    game: Game  # It stands just after the move, or at the end of the latest line.
    line: list[tuple[Game, Move]] = field(default_factory=list)  # Each move has the game before it.

    def __post_init__(self) -> None:
        self.seat = self.before.to_move
        self.view = self.before.view(self.seat)
        self.others = [seat for seat in range(self.before.players) if seat != self.seat]
        self.verb, _, self.laid = self.move.partition(" ")

    @property
    def hand(self) -> set[Card]:
        return _hand(self.game, self.seat)

    def holds(self, fact: facts.Fact) -> bool:
        game, hand, seat, view = self.game, self.hand, self.seat, self.view
        match fact:
            case facts.Gift(to, card, count, role):
                gained = _hand(game, to) - _hand(self.before, to)
                return (gained, len(_hand(game, to)), self._role(to)) == ({card}, count, role)
            case facts.Stays(card, count):
                # After the talon's last card there are no stacks any more.
                tops = game.view(seat).tops
                return card in hand and len(hand) == count and (not tops or tops[seat] == card)
            case facts.LastCard():
                return not hand
            case facts.Takes(cards):
                return hand - set(view.hand) == set(cards) and self._loses_attack()
            case facts.Keeps(card):
                return card in hand
            case facts.TakesInTime(card):
                return self.verb == "take" and card in hand and not _is_in_bout(game)
            case facts.KeepsSet(cards):
                return len(set(cards) & hand) > 1 and len({card[:-1] for card in cards}) == 1
            case facts.SplitsSet(card, other):
                return card == self.laid and {own for own in hand if own[:-1] == card[:-1]} == {
                    other
                }
            case facts.SpendsTrump(card, left):
                trumps = [own for own in hand if own[-1] == view.trump]
                return (card, card[-1], len(trumps)) == (self.laid, view.trump, left)
            case facts.KeepsTrump(card):
                return card in hand and card[-1] == view.trump
            case facts.SpendsAnswer(card, holder, threat):
                answers = [own for own in view.hand if _beats(own, threat, view.trump)]
                return answers == [card] == [self.laid] and threat in _hand(game, holder)
            case facts.KeepsAnswer(card, holder, threat):
                is_held = card in hand and threat in _hand(game, holder)
                return is_held and _beats(card, threat, view.trump)
            case facts.KeepsWeakCard(card):
                return card in hand and self._is_weak(card)
            case facts.ShedsWeakCard(card):
                return card == self.laid and self._is_weak(card)
            case facts.CannotBeat(defender, card):
                return (game.to_move, game.legal_moves, card) == (defender, ("take",), self.laid)
            case facts.CanBeat(defender, card, answers):
                is_asked = (game.to_move, card) == (defender, self.laid)
                return is_asked and bool(answers) and self._answers() == set(answers)
            case facts.NeedsTrump(defender, card):
                is_asked = (game.to_move, card) == (defender, self.laid)
                suits = {answer[-1] for answer in self._answers()}
                return is_asked and suits == {view.trump} != {card[-1]}
            case facts.FollowsUp(defender, card):
                beaten = [_after(game, f"beat {answer}") for answer in self._answers()]
                can_follow = all(_thrown_in(each, seat, card) for each in beaten)
                return game.to_move == defender and bool(beaten) and can_follow
            case facts.NoFollowUp(defender, answer):
                if game.to_move != defender or answer not in self._answers():
                    return False
                return not any(
                    _thrown_in(_after(game, f"beat {answer}"), seat, own) for own in hand
                )
            case facts.NoThrowIn():
                return self.verb == "beat" and not _is_in_bout(game)
            case facts.UnbeatableThrowIn(thrower, card):
                thrown = _thrown_in(game, thrower, card)
                return thrown is not None and (thrown.to_move, thrown.legal_moves) == (
                    seat,
                    ("take",),
                )
            case facts.ForcingThrowIn(thrower, card):
                thrown = _thrown_in(game, thrower, card)
                if thrown is None or len(thrown.legal_moves) == 1:
                    return False
                return _can_force(thrown, False, self.others, lambda _, took: took)
            case facts.HoldsBout(defender):
                return defender == view.defender and self._forces(
                    [defender], lambda _, took: not took
                )
            case facts.ForcesTake(defender):
                can_beat = defender == view.defender != seat and bool(self._answers())
                return can_beat and self._forces([seat], lambda _, took: took)
            case facts.GoesOut(who):
                return self._forces([who], lambda end, _: not _hand(end, who))
            case facts.KeptIn(who):
                return self._forces([seat], lambda end, _: bool(_hand(end, who)))
            case facts.EndsWithAtMost(count):
                return self._forces([seat], lambda end, _: len(_hand(end, seat)) <= count)
            case facts.EndsWithAtLeast(count):
                return self._forces(self.others, lambda end, _: len(_hand(end, seat)) >= count)
            case facts.Line():
                return self._play(fact)
            case facts.TakesLater(attacker, card):
                return any(legal == ("take",) for legal, _ in self._answers_to(attacker, card))
            case facts.BeatsLater(card, attacker, attack):
                return any(move == f"beat {card}" for _, move in self._answers_to(attacker, attack))
            case facts.ThrowsLater(card):
                return f"throw {card}" in self._own_moves()
            case facts.LosesWith(cards):
                return self.holds(facts.Loses()) and hand == set(cards)
            case facts.OutAfter(takes):
                return not hand and self._own_moves().count("take") == takes
            case facts.IsOut(who):
                return not _hand(game, who)
            case facts.Loses():
                return game.outcome is not None and game.outcome.loser == seat
            case facts.AttacksNext(attacker, defender):
                return [game.to_move, *{led.to_move for led in self._leads().values()}] == [
                    attacker,
                    defender,
                ]
            case facts.CannotAnswer(defender, cards):
                asked = {
                    card: (led.to_move, led.legal_moves) for card, led in self._leads().items()
                }
                return bool(cards) and all(
                    asked.get(card) == (defender, ("take",)) for card in cards
                )
            case facts.AnswersAll(defender):
                leads = self._leads().values()
                return bool(leads) and all(
                    led.to_move == defender and led.legal_moves[1:] for led in leads
                )
            case facts.Duel(other, own, theirs, leads, safe):
                holders = {
                    each: _hand(game, each) for each in range(game.players) if _hand(game, each)
                }
                if holders != {seat: set(own), other: set(theirs)} or not self._leads():
                    return False
                return (game.to_move == seat, _can_survive(game, seat)) == (leads, safe)
            case _:
                assert_never(fact)

    def _role(self, other: int) -> str:
        """Return what a seat is to the player at the start of phase two."""
        game = self.game.copy()
        while game.view(0).phase == 1:
            game.play(game.legal_moves[0])
        attacker = game.to_move
        step = _after(game, game.legal_moves[0]).to_move - attacker
        if (other + step) % game.players == self.seat:
            return "attacker"
        return "defender" if (self.seat + step) % game.players == other else "neither"

    def _loses_attack(self) -> bool:
        return self.game.outcome is not None or self.game.to_move != self.seat

    def _is_weak(self, card: Card) -> bool:
        held = [each for seat in self.others for each in _hand(self.game, seat)]
        return not any(_beats(card, each, self.view.trump) for each in held)

    def _answers(self) -> set[Card]:
        return {move[5:] for move in self.game.legal_moves if move.startswith("beat ")}

    def _leads(self) -> dict[Card, Game]:
        moves = [move for move in self.game.legal_moves if move.startswith("lead ")]
        return {move[5:]: _after(self.game, move) for move in moves}

    def _forces(self, side: Sequence[int], goal: Goal) -> bool:
        return _can_force(self.game, self.verb == "take", side, goal)

    def _play(self, line: facts.Line) -> bool:
        self.game, self.line = _after(self.before, self.move), []
        for seat, move in line.steps:
            if seat != self.game.to_move or (line.forced and len(self.game.legal_moves) > 1):
                return False
            self.line.append((self.game, move))
            try:
                self.game = _after(self.game, move)
            except IllegalMove:
                return False
        return True

    def _own_moves(self) -> list[Move]:
        return [move for game, move in self.line if game.to_move == self.seat]

    def _answers_to(self, attacker: int, card: Card) -> list[tuple[tuple[Move, ...], Move]]:
        """Return the player's legal moves and their move, each time the line has that attack."""
        return [
            (asked.legal_moves, answer)
            for (game, attack), (asked, answer) in pairwise(self.line)
            if (game.to_move, asked.to_move) == (attacker, self.seat)
            and attack in (f"lead {card}", f"throw {card}")
        ]

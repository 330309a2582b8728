"""Phase two on bit sets.

`play_bout` runs one bout, and calls a function `choose` wherever a player has to move:

    choose(chooser, seat, legal, usual, may_decline)

`chooser` is whatever the caller passed along, and `legal` is the set of cards that `seat` can play.
`usual` is the part of it from which the `normal` bot plays. The function returns a set of cards, of
which the lowest is played, or the empty set to take or to pass.

It may also return `PAUSE`. Then `play_bout` returns at once, and the position holds all that has
happened in the bout so far. The next call of `play_bout` goes on from there, and asks the same
question again. That is the one way to stop in the middle of a bout. The tree search starts from a
paused position, the duel solver keeps copies of them to try other moves, and the vector environment
pauses until its learner has answered.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Self, TypeAlias

from nlk_net.game.bits import BIT, OF_RANK, OF_SUIT, Bits, beaters, bits_of
from nlk_net.game.bitwise import NumbersBySeat, SetsByCard, SetsBySeat
from nlk_net.game.cards import CARDS
from nlk_net.game.phase_two import STALEMATE_BOUTS, PhaseTwo
from nlk_net.game.rules import Rules

PAUSE = -1
NOBODY = -1

Choose: TypeAlias = Callable[[Any, int, Bits, Bits, bool], Bits]


@dataclass(frozen=True, slots=True)
class BoutRules:
    """The house rules and the trumps, in the form that a bout needs."""

    beaters: SetsByCard  # The index of both lists is the `bit_length` of a card's bit.
    same_rank: SetsByCard
    non_trumps: Bits
    takes_all: bool
    limit_by_holders: bool


@cache
def bout_rules(rules: Rules, trump: str) -> BoutRules:
    return BoutRules(
        beaters=[0] + [beaters(trump)[BIT[card]] for card in CARDS],
        same_rank=[0] + [OF_RANK[card] for card in CARDS],
        non_trumps=bits_of(CARDS) - OF_SUIT[trump],
        takes_all=rules.take == "all",
        limit_by_holders=rules.throw_limit == "holding",
    )


@dataclass(slots=True)
class BitPhaseTwo:
    """A position of phase two, between bouts or paused in one."""

    players: int
    hands: SetsBySeat
    next_seat: NumbersBySeat  # Each player who is not out has the next one in playing order.
    holders: int  # This many players are not out.
    table_limit: int  # A bout can have at most this many cards.
    attacker: int
    idle_bouts: int
    # These seats have gone out since the position was set up, in this order.
    went_out: NumbersBySeat
    outs: int = 0  # `went_out` holds this many seats.

    # The remaining fields tell where the bout stands.
    attack: Bits = 0  # The defender has to answer this card, if there is one.
    beaten: Bits = 0  # The other cards on the table have been beaten or have beaten one.
    ranks: Bits = 0  # The set holds every card of the beaten cards' ranks.
    thrower: int = 0  # This seat is asked next to throw in.
    somebody_is_out: bool = False  # It is true once a player has laid their last card.

    @classmethod
    def of(cls, phase: PhaseTwo) -> Self:
        players = len(phase.hands)
        in_play = phase.in_play
        next_seat = [0] * players
        for place, seat in enumerate(in_play):
            next_seat[in_play[place - 1]] = seat
        most_attacks = len(in_play) if phase.rules.throw_limit == "holding" else players
        position = cls(
            players=players,
            hands=phase.hands.copy(),
            next_seat=next_seat,
            holders=len(in_play),
            table_limit=2 * most_attacks,
            attacker=in_play[0] if in_play else NOBODY,
            idle_bouts=phase.idle_bouts,
            went_out=[0] * players,
        )
        if phase.table:
            if len(phase.table) % 2 == 1:
                position.attack = BIT[phase.table[-1]]
            position.beaten = bits_of(phase.table) - position.attack
            position.ranks = phase.ranks
            position.thrower = phase.to_move
            position.somebody_is_out = not all(phase.hands[seat] for seat in in_play)
        return position


def play_bout(rules: BoutRules, position: BitPhaseTwo, choose: Choose, chooser: Any) -> bool:
    """Play on to the end of the bout. Return False if `choose` paused it first.

    This is one long function because Python spends most of a playout here, and calls are slow.
    `cards & -cards` is the lowest card of a set.
    """
    hands, next_seat, non_trumps = position.hands, position.next_seat, rules.non_trumps
    attack, beaten, ranks = position.attack, position.beaten, position.ranks
    attacker = position.attacker
    defender = next_attacker = next_seat[attacker]
    thrower = position.thrower if beaten else attacker
    while True:
        if not attack:
            if beaten:
                # The others are asked in turn, until one throws in.
                wanted = 0
                while True:
                    legal = hands[thrower] & ranks
                    if legal and thrower != defender and beaten.bit_count() < position.table_limit:
                        wanted = choose(chooser, thrower, legal, legal & non_trumps, True)
                        if wanted:
                            break
                    thrower = next_seat[thrower]
                    if thrower == attacker:
                        break
                if not wanted:
                    break
            else:
                # The attacker leads.
                legal = hands[attacker]
                usual = legal & non_trumps
                wanted = choose(chooser, attacker, legal, usual if usual else legal, False)
            if wanted == PAUSE:
                return _pause(position, attack, beaten, ranks, thrower)
            attack = wanted & -wanted
            hands[thrower] ^= attack
            if not hands[thrower]:
                position.somebody_is_out = True

        # The defender beats the attack, or takes it and loses the turn.
        attack_index = attack.bit_length()
        legal = hands[defender] & rules.beaters[attack_index]
        usual = legal & non_trumps
        wanted = choose(chooser, defender, legal, usual if usual else legal, True)
        if not wanted:
            hands[defender] |= attack
            if rules.takes_all:
                hands[defender] |= beaten
                beaten = 0
            next_attacker = next_seat[defender]
            break
        if wanted == PAUSE:
            return _pause(position, attack, beaten, ranks, thrower)
        answer = wanted & -wanted
        hands[defender] ^= answer
        beaten |= attack | answer
        if not hands[defender]:
            position.somebody_is_out = True
            break
        ranks |= rules.same_rank[attack_index] | rules.same_rank[answer.bit_length()]
        thrower = attacker
        attack = 0

    # The beaten cards are discarded, and those with no cards go out.
    position.attack = position.beaten = position.ranks = 0
    position.attacker = next_attacker
    position.idle_bouts = 0 if beaten else position.idle_bouts + 1
    if position.somebody_is_out:
        _go_out(rules, position, attacker)
    return True


def _pause(position: BitPhaseTwo, attack: Bits, beaten: Bits, ranks: Bits, thrower: int) -> bool:
    """Note where the bout stands, and return False for `play_bout`."""
    position.attack = attack
    position.beaten = beaten
    position.ranks = ranks
    position.thrower = thrower
    return False


def _go_out(rules: BoutRules, position: BitPhaseTwo, first: int) -> None:
    """Take the players with no cards out of the playing order, from seat `first` on."""
    seat = first
    for _ in range(position.holders):
        following = position.next_seat[seat]
        if not position.hands[seat]:
            position.went_out[position.outs] = seat
            position.outs += 1
            position.holders -= 1
            for other in range(position.players):
                if position.next_seat[other] == seat:
                    position.next_seat[other] = following
            if position.attacker == seat:
                position.attacker = following
        seat = following
    if rules.limit_by_holders:
        position.table_limit = 2 * position.holders
    position.somebody_is_out = False
    position.idle_bouts = 0


def play_to_end(rules: BoutRules, position: BitPhaseTwo, choose: Choose, chooser: Any) -> int:
    """Play the game out with a `choose` that never pauses. Return the number of bouts."""
    bouts = 0
    while position.holders > 1 and position.idle_bouts < STALEMATE_BOUTS:
        play_bout(rules, position, choose, chooser)
        bouts += 1
    return bouts


def loser_of(position: BitPhaseTwo) -> int:
    """Return the seat that has lost, or `NOBODY`."""
    return position.attacker if position.holders == 1 else NOBODY


def is_forced(legal: Bits, may_decline: bool) -> bool:
    """Return whether a player has only one move. Choosing `legal` makes that move."""
    if may_decline:
        return legal == 0
    return legal & (legal - 1) == 0


@dataclass(slots=True)
class Question:
    """The choice at which `answer_or_pause` has paused a bout, and the answer to go on with."""

    seat: int = 0
    legal: Bits = 0
    usual: Bits = 0
    may_decline: bool = False
    answer: Bits = PAUSE


def answer_or_pause(
    question: Question, seat: int, legal: Bits, usual: Bits, may_decline: bool
) -> Bits:
    """Give the question's answer once, make forced moves, and pause at the next real choice."""
    if is_forced(legal, may_decline):
        return legal
    answer = question.answer
    question.seat = seat
    question.legal = legal
    question.usual = usual
    question.may_decline = may_decline
    question.answer = PAUSE
    return answer

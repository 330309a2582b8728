"""Phase two, played to its end by `normal` bots that sometimes slip and move at random.

`play_bouts` repeats the rules of `PhaseTwo` on bit sets, with no moves or events, because that is
several times faster and a search needs many playouts. Numba compiles the same function for the
expert, so it keeps to what Numba knows. Tests hold it equal to `Game` both ways.
"""

from collections.abc import Callable
from functools import cache
from random import Random
from typing import Any, NamedTuple

from nlk_net.bots.yardstick import yardstick
from nlk_net.game.bits import BIT, OF_SUIT, Bits, beaters
from nlk_net.game.phase_two import STALEMATE_BOUTS, PhaseTwo

SLIPS = 0.1  # the share of moves that are made at random
EARLY_OUT = 0.4  # what going out first is worth beside going out last, in losses
TO_THE_END = -1  # as `most_bouts`


class BitRules(NamedTuple):
    beaters: Any  # by a card's `bit_length`
    plain: Bits  # every card but the trumps
    takes_all: bool
    limit_by_holders: bool


def bit_rules(phase: PhaseTwo) -> BitRules:
    plain = sum(OF_SUIT.values()) - OF_SUIT[phase.trump]
    takes_all, by_holders = phase.rules.take == "all", phase.rules.throw_limit == "holding"
    return BitRules(_beaters(phase.trump), plain, takes_all, by_holders)


@cache
def _beaters(trump: str) -> list[Bits]:
    return [0, *(beaters(trump)[bit] for bit in BIT.values())]


def seating(phase: PhaseTwo) -> list[int]:
    """For each seat in play, the next one."""
    after = [0] * len(phase.hands)
    for seat, following in zip(phase.in_play, phase.in_play[1:] + phase.in_play[:1], strict=True):
        after[seat] = following
    return after


def play_bouts(
    rules: BitRules,
    hands: Any,
    after: Any,
    attacker: int,
    holders: int,
    idle_bouts: int,
    went_out: Any,
    choose: Callable[[Any, int, Bits, Bits, int], Bits],
    chooser: Any,
    most_bouts: int,
) -> tuple[int, int, int, int, int]:
    """From the start of a bout. Returns how many it wrote to `went_out`, the loser or -1, the
    number of bouts, the next attacker and the idle bouts.

    `choose(chooser, seat, legal, usual, may_decline)` gives a set of cards, whose lowest is played;
    with none, the player takes or passes. `usual` is such a set for the `normal` bot.
    """
    beaters_of, plain, takes_all, limit_by_holders = rules
    outs = bouts = 0
    # In a bout that is being played again, somebody may have thrown in their last card.
    anybody_out = False
    seat = attacker
    for _ in range(holders):
        anybody_out |= not hands[seat]
        seat = after[seat]
    while holders > 1 and idle_bouts < STALEMATE_BOUTS and bouts != most_bouts:
        bouts += 1
        thrower, defender = attacker, after[attacker]  # the attacker throws the first card
        attacks_left = holders if limit_by_holders else len(hands)
        beaten = ranks_on_table = 0
        next_attacker = defender

        legal = hands[thrower]
        wanted = choose(chooser, thrower, legal, legal & plain or legal, 0)
        while wanted:
            attack = wanted & -wanted
            hands[thrower] ^= attack
            anybody_out |= not hands[thrower]

            # The defender beats the attack, or takes it and loses the turn.
            place = attack.bit_length()
            legal = hands[defender] & beaters_of[place]
            wanted = choose(chooser, defender, legal, legal & plain or legal, 1)
            if not wanted:
                hands[defender] |= attack
                if takes_all:
                    hands[defender] |= beaten
                    beaten = 0
                next_attacker = after[defender]
                break
            answer = wanted & -wanted
            hands[defender] ^= answer
            anybody_out |= not hands[defender]
            beaten |= attack | answer
            attacks_left -= 1
            if not (attacks_left and hands[defender]):
                break

            # The others are asked in turn, until one throws in.
            ranks_on_table |= 15 << (place - 1 & ~3) | 15 << (answer.bit_length() - 1 & ~3)
            thrower, wanted = attacker, 0
            while True:
                legal = hands[thrower] & ranks_on_table
                if legal and thrower != defender:
                    wanted = choose(chooser, thrower, legal, legal & plain, 1)
                if wanted or after[thrower] == attacker:
                    break
                thrower = after[thrower]

        # The beaten cards are discarded, and those with no cards go out.
        idle_bouts = 0 if beaten or anybody_out else idle_bouts + 1
        if anybody_out:
            seat = attacker
            for _ in range(holders):
                following = after[seat]
                if not hands[seat]:
                    went_out[outs] = seat
                    outs, holders = outs + 1, holders - 1
                    for other in range(len(hands)):
                        after[other] = following if after[other] == seat else after[other]
                    next_attacker = following if next_attacker == seat else next_attacker
                seat = following
        attacker = next_attacker
        anybody_out = False
    return outs, attacker if holders == 1 else -1, bouts, attacker, idle_bouts


def play_out(phase: PhaseTwo, random: Random, slips: float = SLIPS) -> tuple[list[int], int, int]:
    """Returns who goes out, in order; the loser, or -1; and the number of bouts."""

    def choose(chance: Any, _seat: int, legal: Bits, usual: Bits, may_decline: int) -> Bits:
        return at_random(legal, chance(), may_decline) if chance() < slips else usual

    phase, went_out = _finish_bout(phase, random, slips)
    in_play, later = phase.in_play, [0] * len(phase.hands)
    start = in_play[0] if in_play else 0, len(in_play), phase.idle_bouts
    position = bit_rules(phase), phase.hands.copy(), seating(phase), *start
    outs, loser, bouts, _, _ = play_bouts(*position, later, choose, random.random, TO_THE_END)
    return went_out + later[:outs], loser, bouts


def _finish_bout(phase: PhaseTwo, random: Random, slips: float) -> tuple[PhaseTwo, list[int]]:
    """The position once the table is clear, by the slow rules, and who went out."""
    before = phase.in_play
    phase = phase.copy() if phase.table else phase
    while phase.table:
        slip = random.random() < slips
        phase.play(random.choice(phase.legal) if slip else yardstick(phase.legal, phase.trump))
    return phase, [seat for seat in before if seat not in phase.in_play]


def at_random(cards: Bits, chance: float, other_moves: int) -> Bits:
    """Drops low cards, so that each card is as likely to be lowest; or all, for take or pass."""
    for _ in range(int(chance * (cards.bit_count() + other_moves))):
        cards &= cards - 1
    return cards


def score(seat: int, went_out: list[int], loser: int, players: int) -> float:
    """0 for the loser. Going out early counts a little, or a safe player would stop trying."""
    if seat == loser:
        return 0
    return 1 - EARLY_OUT * (went_out.index(seat) if seat in went_out else len(went_out)) / players

"""Phase two, played to its end by `normal` bots that sometimes slip and move at random.

This repeats the rules of `PhaseTwo` on bit sets, with no moves or events, because that is several
times faster and a search needs many playouts. A test holds the two equal, slips included.
"""

from random import Random

from nlk_net.bots.yardstick import yardstick
from nlk_net.game.bits import OF_SUIT, SAME_RANK, Bits, beaters
from nlk_net.game.phase_two import STALEMATE_BOUTS, PhaseTwo

SLIPS = 0.1  # the share of moves that are made at random


def play_out(phase: PhaseTwo, random: Random, slips: float = SLIPS) -> tuple[list[int], int, int]:
    """Returns who goes out, in order; the loser, or -1; and the number of bouts."""
    phase, went_out = _finish_bout(phase, random, slips)
    hands, in_play, idle_bouts, bouts = phase.hands.copy(), phase.in_play, phase.idle_bouts, 0
    beaters_of, plain = beaters(phase.trump), sum(OF_SUIT.values()) - OF_SUIT[phase.trump]
    takes_all, limit_by_holders = phase.rules.take == "all", phase.rules.throw_limit == "holding"
    chance = random.random

    # `plain` is every card but the trumps. Each player plays the lowest card of the set `wanted`,
    # which is `wanted & -wanted`. If the set is empty, they take or pass.
    while len(in_play) > 1 and idle_bouts < STALEMATE_BOUTS:
        bouts += 1
        thrower, defender = in_play[0], in_play[1]  # the attacker throws the first card
        attacks_left = len(in_play if limit_by_holders else hands)
        beaten = ranks_on_table = 0
        next_attacker = 1  # as a place in `in_play`

        legal = hands[thrower]
        wanted = _at_random(legal, chance(), 0) if chance() < slips else legal & plain or legal
        while attack := wanted & -wanted:
            hands[thrower] ^= attack

            # The defender beats the attack, or takes it and loses the turn.
            legal = hands[defender] & beaters_of[attack]
            wanted = _at_random(legal, chance(), 1) if chance() < slips else legal & plain or legal
            if not (answer := wanted & -wanted):
                hands[defender] |= attack
                if takes_all:
                    hands[defender] |= beaten
                    beaten = 0
                next_attacker = 2
                break
            hands[defender] ^= answer
            beaten |= attack | answer
            attacks_left -= 1
            if not (attacks_left and hands[defender]):
                break

            # The others are asked in turn, until one throws in.
            ranks_on_table |= SAME_RANK[attack] | SAME_RANK[answer]
            wanted = 0
            for thrower in in_play:
                if thrower != defender and (legal := hands[thrower] & ranks_on_table):
                    wanted = _at_random(legal, chance(), 1) if chance() < slips else legal & plain
                    if wanted:
                        break

        # The beaten cards are discarded, and those with no cards go out.
        idle_bouts = 0 if beaten else idle_bouts + 1
        before, in_play = in_play, in_play[next_attacker:] + in_play[:next_attacker]
        for seat in before:
            if not hands[seat]:
                went_out.append(seat)
                in_play.remove(seat)
                idle_bouts = 0
    return went_out, in_play[0] if len(in_play) == 1 else -1, bouts


def _finish_bout(phase: PhaseTwo, random: Random, slips: float) -> tuple[PhaseTwo, list[int]]:
    """The position once the table is clear, by the slow rules, and who went out."""
    before = phase.in_play
    phase = phase.copy() if phase.table else phase
    while phase.table:
        slip = random.random() < slips
        phase.play(random.choice(phase.legal) if slip else yardstick(phase.legal, phase.trump))
    return phase, [seat for seat in before if seat not in phase.in_play]


def _at_random(cards: Bits, chance: float, other_moves: int) -> Bits:
    """Drops low cards, so that each card is as likely to be lowest; or all, for take or pass."""
    for _ in range(int(chance * (cards.bit_count() + other_moves))):
        cards &= cards - 1
    return cards


def score(seat: int, went_out: list[int], loser: int, players: int) -> float:
    """0 for the loser. Going out early counts a little, or a safe player would stop trying."""
    if seat == loser:
        return 0
    return 1 - 0.4 * (went_out.index(seat) if seat in went_out else len(went_out)) / players

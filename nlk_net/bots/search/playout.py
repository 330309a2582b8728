"""Phase two, played to its end by yardsticks who sometimes slip.

This repeats the rules of `PhaseTwo` on bare integers, with no moves or events. A search is as
strong as its playouts are many, and these are several times faster. A test holds the two equal.
"""

from random import Random

from nlk_net.bots.yardstick import yardstick
from nlk_net.game.bits import OF_SUIT, SAME_RANK, Bits, beaters
from nlk_net.game.phase_two import STALEMATE_BOUTS, PhaseTwo

SLIPS = 0.1  # the share of moves that are made at random


def play_out(phase: PhaseTwo, random: Random, slips: float = SLIPS) -> tuple[list[int], int, int]:
    """Returns who goes out, in order; the loser, or -1; and the number of bouts."""
    chance, gone, before = random.random, [], phase.in_play
    if phase.table:
        phase = phase.copy()
        while phase.table:
            slip = chance() < slips
            phase.play(random.choice(phase.legal) if slip else yardstick(phase.legal, phase.trump))
        gone = [seat for seat in before if seat not in phase.in_play]

    hands, in_play, idle, bouts = phase.hands.copy(), phase.in_play, phase.idle_bouts, 0
    beaten_by, plain = beaters(phase.trump), sum(OF_SUIT.values()) - OF_SUIT[phase.trump]
    takes_all, by_holders = phase.rules.take == "all", phase.rules.throw_limit == "holding"
    while len(in_play) > 1 and idle < STALEMATE_BOUTS:
        bouts += 1
        seat, defender = in_play[0], in_play[1]
        room = len(in_play if by_holders else hands)
        cards = hands[seat]
        cards = _any_of(cards, 0, chance()) if chance() < slips else cards & plain or cards
        table = ranks = 0
        next_attacker = 1
        while cards:
            attack = cards & -cards
            hands[seat] ^= attack
            cards = hands[defender] & beaten_by[attack]
            cards = _any_of(cards, 1, chance()) if chance() < slips else cards & plain or cards
            if not cards:
                hands[defender] |= attack
                if takes_all:
                    hands[defender] |= table
                    table = 0
                next_attacker = 2
                break
            answer = cards & -cards
            hands[defender] ^= answer
            table |= attack | answer
            room -= 1
            if not (room and hands[defender]):
                break
            ranks |= SAME_RANK[attack] | SAME_RANK[answer]
            cards = 0
            for seat in in_play:
                if seat != defender and (cards := hands[seat] & ranks):
                    cards = _any_of(cards, 1, chance()) if chance() < slips else cards & plain
                    if cards:
                        break
        idle = 0 if table else idle + 1
        following = in_play[next_attacker:] + in_play[:next_attacker]
        for seat in in_play:
            if not hands[seat]:
                gone.append(seat)
                following.remove(seat)
                idle = 0
        in_play = following
    return gone, in_play[0] if len(in_play) == 1 else -1, bouts


def _any_of(cards: Bits, may_decline: int, luck: float) -> Bits:
    """`cards` without some of its lowest; without all of them, to take or pass."""
    for _ in range(int(luck * (cards.bit_count() + may_decline))):
        cards &= cards - 1
    return cards


def score(seat: int, gone: list[int], loser: int, players: int) -> float:
    """0 for the loser. Going out early counts a little, or a safe player would stop trying."""
    if seat == loser:
        return 0
    return 1 - 0.4 * (gone.index(seat) if seat in gone else len(gone)) / players

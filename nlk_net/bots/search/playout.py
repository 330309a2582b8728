"""Phase two, played to its end by `normal` bots that sometimes slip and move at random."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from nlk_net.bots.yardstick import yardstick
from nlk_net.game.bits import Bits
from nlk_net.game.bitwise.phase_two import BitPhaseTwo, bout_rules, loser_of, play_to_end
from nlk_net.game.phase_two import PhaseTwo

SLIPS = 0.1  # This share of the moves is made at random.
EARLY_OUT = 0.4  # Going out first instead of last is worth this share of a loss.


class Playout(NamedTuple):
    went_out: list[int]  # The seats are in the order in which they went out.
    loser: int  # The loser is a seat, or `NOBODY`.
    bouts: int


def play_out(phase: PhaseTwo, random: Random, slips: float = SLIPS) -> Playout:
    """Return how the game ends from this position, which is left as it is."""

    def choose(
        chance: Callable[[], float], _seat: int, legal: Bits, usual: Bits, may_decline: bool
    ) -> Bits:
        if chance() < slips:
            return at_random(legal, chance(), may_decline)
        return usual

    went_out = []
    if phase.table:
        before = phase.in_play
        phase = _finish_bout(phase, random, slips)
        went_out = [seat for seat in before if seat not in phase.in_play]
    position = BitPhaseTwo.of(phase)
    bouts = play_to_end(bout_rules(phase.rules, phase.trump), position, choose, random.random)
    return Playout(went_out + position.went_out[: position.outs], loser_of(position), bouts)


def _finish_bout(phase: PhaseTwo, random: Random, slips: float) -> PhaseTwo:
    """Return the position once the table is clear.

    The bit sets could do this too, but they draw other random numbers, and so a seed would no
    longer give the moves that it has always given.
    """
    phase = phase.copy()
    while phase.table:
        if random.random() < slips:
            phase.play(random.choice(phase.legal))
        else:
            phase.play(yardstick(phase.legal, phase.trump))
    return phase


def at_random(cards: Bits, chance: float, may_decline: bool) -> Bits:
    """Return a choice in which each move is equally likely, given a `chance` from 0 to 1.

    The lowest card of a choice is played, so this drops some of the low cards. To take or to pass,
    it drops them all.
    """
    moves = cards.bit_count()
    if may_decline:
        moves += 1
    for _ in range(int(chance * moves)):
        cards &= cards - 1
    return cards


def score(seat: int, went_out: list[int], loser: int, players: int) -> float:
    """Return what the end of a game is worth to `seat`, from 0 for the loser up to 1.

    Going out early counts a little, or a player who is safe would stop trying.
    """
    if seat == loser:
        return 0
    place = went_out.index(seat) if seat in went_out else len(went_out)
    return 1 - EARLY_OUT * place / players

"""Choosing in phase one, by playing each move out against the same guesses at the talon."""

from random import Random

from nlk_net.bots.search.playout import play_out, score
from nlk_net.game import Move
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.phase_two import PhaseTwo

WORK = 14_000  # for one choice; a bout or a card drawn counts 1, as they take about as long
_WORK_PER_GUESS = 12


def best_gift(phase: PhaseOne, random: Random) -> Move:
    """The talon's order in `phase` is not used."""
    totals, work = dict.fromkeys(phase.legal, 0.0), 0
    talon = sorted(phase.talon)
    while work < WORK:
        random.shuffle(talon)
        for move in totals:
            guess = phase.copy()
            guess.talon = talon.copy()
            guess.play(move)
            while guess.legal:
                guess.play(guess.legal[0])
            went_out, loser, bouts = play_out(PhaseTwo.after(guess), random)
            totals[move] += score(phase.to_move, went_out, loser, len(phase.stacks))
            work += bouts + len(talon) + _WORK_PER_GUESS
    return max(totals, key=totals.__getitem__)

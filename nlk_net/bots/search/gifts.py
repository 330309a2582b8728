"""Choosing in phase one, by playing each move out against the same guesses at the talon."""

from collections.abc import Iterator
from random import Random

from nlk_net.bots.search.playout import play_out, score
from nlk_net.game import Move
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.phase_two import PhaseTwo

WORK = 14_000  # for one choice; a bout or a card drawn counts 1, as they take about as long
_WORK_PER_GUESS = 12


def guesses(phase: PhaseOne, random: Random) -> Iterator[dict[Move, PhaseTwo]]:
    """For one guess at the talon after another, how phase two starts after each move.

    The talon's order in `phase` is not used.
    """
    talon = sorted(phase.talon)
    while True:
        random.shuffle(talon)
        starts = {}
        for move in phase.legal:
            guess = phase.copy()
            guess.talon = talon.copy()
            guess.play(move)
            while guess.legal:
                guess.play(guess.legal[0])
            starts[move] = PhaseTwo.after(guess)
        yield starts


def best_gift(phase: PhaseOne, random: Random) -> Move:
    totals, work, guessed = dict.fromkeys(phase.legal, 0.0), 0, guesses(phase, random)
    while work < WORK:
        for move, start in next(guessed).items():
            went_out, loser, bouts = play_out(start, random)
            totals[move] += score(phase.to_move, went_out, loser, len(phase.stacks))
            work += bouts + len(phase.talon) + _WORK_PER_GUESS
    return max(totals, key=totals.__getitem__)

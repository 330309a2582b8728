"""Choosing in phase one, by playing each move out against the same guesses at the talon."""

from collections.abc import Iterator
from random import Random

from nlk_net.game import Move
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.phase_two import PhaseTwo


def guesses(phase: PhaseOne, random: Random) -> Iterator[dict[Move, PhaseTwo]]:
    """Yield, for one guess at the talon after another, how phase two starts after each move.

    The rest of phase one is played as `normal` would. The talon's order in `phase` is not used.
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

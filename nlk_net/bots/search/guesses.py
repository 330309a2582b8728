"""Choosing in phase one, by playing each move out against the same guesses at the talon."""

from collections.abc import Iterator
from random import Random

from nlk_net.bots.search.playout import play_out
from nlk_net.game import Move
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.phase_two import PhaseTwo

WORK_PER_GUESS = 12  # Setting up a guess takes about as long as this many bouts.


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


def plain_gift_chances(phase: PhaseOne, random: Random, work: int) -> dict[Move, float]:
    """Return the share of playouts that each legal move loses, with one playout for each guess."""
    losses = dict.fromkeys(phase.legal, 0)
    guessed = guesses(phase, random)
    count = 0
    while work > 0 or not count:
        count += 1
        for move, start in next(guessed).items():
            _, loser, bouts = play_out(start, random)
            losses[move] += loser == phase.to_move
            work -= bouts + len(phase.talon) + WORK_PER_GUESS
    return {move: lost / count for move, lost in losses.items()}

"""Duels solved exactly, as `Solver` does, but compiled.

A position is the start of a bout and a script of choices. `play_bouts` plays the script, and
either finishes the bout or comes to a choice, whose options the search then tries in turn.
"""

from typing import Any

import numpy as np

from nlk_net.bots.search.compiled.compiler import RULES_DIGEST, array_rules, compiled, helper
from nlk_net.bots.search.playout import BitRules, play_bouts
from nlk_net.game.bits import Bits
from nlk_net.game.phase_two import PhaseTwo

_KNOWN_BITS = 18  # a later position replaces an earlier one in the same slot
_MAX_CHOICES = 1024  # on the way to the end of a small duel
_DECLINE = 1 << 60  # taking or passing, as if it were the highest card
_SAFE = 1 << 61

# One choice on the way. The seat to prove safe is 0, and its opponent 1.
_CHOICE = np.dtype([
    ("hands", "i8", 2), ("attacker", "i8"), ("first", "i8"),  # of its bout
    ("chooser", "i8"), ("untried", "i8"), ("trying", "i8"),
])  # fmt: skip


@helper
def _follow(chooser: Any, seat: int, legal: Bits, usual: Bits, may_decline: int) -> Bits:
    path, cursor = chooser
    if not (legal if may_decline else legal & legal - 1):
        return legal
    step, scripted = cursor[0], cursor[1]
    cursor[0] += 1
    if step > scripted:
        return usual
    choice = path[step]
    if step == scripted:
        choice.chooser, choice.trying = seat, usual & -usual if usual else _DECLINE
        choice.untried = (legal | _DECLINE * may_decline) ^ choice.trying
    return int(choice.trying & ~_DECLINE)


@helper
def _slot(known: Any, hands: Any, attacker: int) -> Any:
    mixed = np.uint64(hands[0] * 0x2545F4914F6CDD1D + hands[1] * 0x1B873593CC9E2D51 + attacker)
    return known[mixed * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - _KNOWN_BITS)]


def _compile(rules_digest: str) -> Any:
    def is_safe(rules: BitRules, hands: Any, attacker: int, path: Any, known: Any) -> bool:
        after, went_out, cursor = np.zeros((3, len(hands)), np.int64)
        top = first = 0 if len(rules_digest) else 1
        while True:
            # Go down, until the script has finished a bout or has come to a new choice.
            choice = path[top]
            choice.hands[0], choice.hands[1] = hands[0], hands[1]
            choice.attacker, choice.first = attacker, first
            after[0], after[1], cursor[0], cursor[1] = 1, 0, first, top
            outs, loser, _, attacker, _ = play_bouts(
                rules, hands, after, attacker, 2, 0, went_out, _follow, (path, cursor), 1
            )
            if cursor[0] > top:
                top += 1
            else:
                slot = _slot(known, hands, attacker)
                if not outs and (
                    slot[0] & ~_SAFE != hands[0] or slot[1] != hands[1] * 2 + attacker
                ):
                    first = top
                    continue
                safe = loser != 0 if outs else slot[0] & _SAFE != 0

                # Go up, to a choice that this result does not settle.
                while top and (safe == (path[top - 1].chooser == 0) or not path[top - 1].untried):
                    top -= 1
                    choice = path[top]
                    if choice.first == top:
                        slot = _slot(known, choice.hands, choice.attacker)
                        slot[0] = choice.hands[0] | _SAFE * safe
                        slot[1] = choice.hands[1] * 2 + choice.attacker
                if not top:
                    return bool(safe)
                choice = path[top - 1]
                choice.trying = choice.untried & -choice.untried
                choice.untried ^= choice.trying
            hands[0], hands[1] = choice.hands[0], choice.hands[1]
            attacker, first = choice.attacker, choice.first

    return compiled(is_safe)


_is_safe = _compile(RULES_DIGEST)


class CompiledDuel:
    """For the positions of one game, between bouts, in which no stalemate is near."""

    def __init__(self, seat: int) -> None:
        self._seat = seat
        self._path = np.zeros(_MAX_CHOICES, _CHOICE)
        self._known = np.zeros((1 << _KNOWN_BITS, 2), np.int64)

    def is_safe(self, phase: PhaseTwo) -> bool:
        attacks = phase.attacker == self._seat
        hands = np.zeros(len(phase.hands), np.int64)  # its length is the limit on attacks
        hands[:2] = [phase.hands[seat] for seat in phase.in_play[:: 1 if attacks else -1]]
        return bool(_is_safe(array_rules(phase), hands, 1 - attacks, self._path, self._known))

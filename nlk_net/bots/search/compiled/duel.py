"""Duels solved exactly, as `Solver` does it, but compiled.

This is a depth-first search with a stack in place of recursion. Going down, it plays the `normal`
bot's move at every choice, and pushes a copy of the paused position with the moves that it has not
tried. When the result is known, it goes back up. A choice is settled if the result is the one that
its player wants, or if no other move is left. At the first choice that is not settled, the search
takes up the copy and goes down again with another move.

Many lines lead to the same position between two bouts, so the results of those positions are kept
in a hash table. Such a position is just the two hands and who attacks.
"""

from typing import Any

import numpy as np

from nlk_net.bots.search.compiled.compiler import compiled, helper
from nlk_net.bots.search.compiled.records import bout_rules_array, record_type, to_records
from nlk_net.game.bits import Bits, lowest_card
from nlk_net.game.bitwise.phase_two import (
    PAUSE,
    BitPhaseTwo,
    Question,
    answer_or_pause,
    loser_of,
    play_bout,
)
from nlk_net.game.phase_two import PhaseTwo

_TABLE_BITS = 18  # A later position replaces an earlier one in the same slot.
_MAX_CHOICES = 1024  # No line of a small duel has more choices than this.

# These flags lie above the bits of the cards.
_DECLINE = 1 << 60  # In a set of moves, it stands for taking or passing, which is tried last.
_ATTACKS = 1 << 60  # In a key, it means that the opponent attacks.
_SAFE = 1 << 61  # In the table, it means that the position is safe.

# A key is the seat's hand and the opponent's. With an empty first hand it stands for no position.
_KEY = np.dtype([("own", "i8"), ("other", "i8")])
_CHOICE = np.dtype(
    [
        ("position", record_type(BitPhaseTwo)),  # The position is paused at this choice.
        ("key", _KEY),  # A bout's first choice has the key of the bout's start.
        ("is_own", "?"),  # It is true if the seat chooses here, and false if its opponent does.
        ("untried", "i8"),
    ],
    align=True,
)
_STATE = np.dtype(
    [
        ("seat", "i8"),
        ("position", record_type(BitPhaseTwo)),
        ("question", record_type(Question)),
        ("key", _KEY),  # The key of the bout's start waits here until the bout comes to a choice.
        ("depth", "i8"),  # The stack holds this many choices.
    ],
    align=True,
)


@helper
def _slot(table: Any, key: Any) -> Any:
    """Return the table's entry for a key, by multiplying with large odd numbers."""
    mixed = np.uint64(key.own * 0x2545F4914F6CDD1D + key.other * 0x1B873593CC9E2D51)
    return table[(mixed * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - _TABLE_BITS)]


@helper
def _start_bout(state: Any) -> None:
    position = state.position
    state.key.own = position.hands[state.seat]
    state.key.other = position.hands[position.next_seat[state.seat]]
    if position.attacker != state.seat:
        state.key.other |= _ATTACKS


@helper
def _try_move(state: Any, choice: Any, move: Bits) -> None:
    choice.untried ^= move
    state.question.answer = move & ~_DECLINE
    state.key.own = 0


@helper
def _go_down(rules: Any, state: Any, stack: Any, table: Any) -> bool:
    """Play the usual moves until the result is known. Return whether the seat is safe."""
    position = state.position
    question = state.question
    while True:
        if play_bout(rules, position, answer_or_pause, question):
            if position.holders < 2:
                return bool(loser_of(position) != state.seat)
            _start_bout(state)
            slot = _slot(table, state.key)
            if slot.own & ~_SAFE == state.key.own and slot.other == state.key.other:
                return bool(slot.own & _SAFE)
        else:
            choice = stack[state.depth]
            state.depth += 1
            choice.position = position
            choice.key = state.key
            choice.is_own = question.seat == state.seat
            choice.untried = question.legal
            if question.may_decline:
                choice.untried |= _DECLINE
            _try_move(state, choice, lowest_card(question.usual) if question.usual else _DECLINE)


@helper
def _go_up(state: Any, stack: Any, table: Any, safe: bool) -> None:
    """Pop the choices that this result settles, and set up another move at the next one."""
    while state.depth:
        choice = stack[state.depth - 1]
        # The seat wants to be safe, and its opponent wants the opposite.
        if choice.untried and safe != choice.is_own:
            state.position = choice.position
            _try_move(state, choice, lowest_card(choice.untried))
            return
        state.depth -= 1
        if choice.key.own:
            slot = _slot(table, choice.key)
            slot.own = choice.key.own | _SAFE if safe else choice.key.own
            slot.other = choice.key.other


@compiled
def _is_safe(rules: Any, start: Any, states: Any, stack: Any, table: Any) -> bool:
    state = states[0]
    state.position = start[0]
    state.question.answer = PAUSE
    _start_bout(state)
    while True:
        safe = _go_down(rules[0], state, stack, table)
        _go_up(state, stack, table, safe)
        if not state.depth:
            return safe


class CompiledDuel:
    """It solves the duels of one game for one seat, between bouts, when no stalemate is near."""

    def __init__(self, seat: int) -> None:
        self._states = np.zeros(1, _STATE)
        self._states["seat"] = seat
        self._stack = np.zeros(_MAX_CHOICES, _CHOICE)
        self._table = np.zeros(1 << _TABLE_BITS, _KEY)

    def is_safe(self, phase: PhaseTwo) -> bool:
        rules = bout_rules_array(phase.rules, phase.trump)
        start = to_records(BitPhaseTwo.of(phase))
        return bool(_is_safe(rules, start, self._states, self._stack, self._table))

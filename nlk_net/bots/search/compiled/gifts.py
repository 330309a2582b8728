"""Choosing in phase one, as `nlk_net.bots.search.guesses` does it, but compiled.

The start of phase two is judged by the network where it can be, and otherwise by playouts.
"""

from random import Random
from typing import Any

import numpy as np

from nlk_net.bots.search.compiled.compiler import chance, compiled, helper, large_helper
from nlk_net.bots.search.compiled.network import JUDGEMENT, judge, trained_weights
from nlk_net.bots.search.compiled.records import bout_rules_array, record_type, to_records
from nlk_net.bots.search.guidance import can_judge
from nlk_net.bots.search.playout import SLIPS, at_random
from nlk_net.game import Move
from nlk_net.game.bits import Bits, bits_of, lowest_number
from nlk_net.game.bitwise import phase_one
from nlk_net.game.bitwise.phase_one import DRAW_OR_KEEP, NO_CARD, BitPhaseOne, stack_rules
from nlk_net.game.bitwise.phase_two import BitPhaseTwo, Question, loser_of, play_to_end
from nlk_net.game.cards import ORDER, SUITS, pack
from nlk_net.game.moves import split
from nlk_net.game.phase_one import PhaseOne

_WORK_PER_JUDGEMENT = 20  # Asking the network takes about as long as this many bouts.

_STATE = np.dtype(
    [
        ("random", "u8"),
        ("uses_network", "?"),
        ("start", record_type(BitPhaseOne)),  # Its talon is the present guess.
        ("one", record_type(BitPhaseOne)),
        ("two", record_type(BitPhaseTwo)),
        ("question", record_type(Question)),
        ("judgement", JUDGEMENT),
    ],
    align=True,
)


@helper
def _shuffle_talon(rules: Any, state: Any) -> None:
    deck, first = state.start.deck, state.start.cards_used
    for place in range(first + 1, rules.pack_size):
        other = first + int(chance(state) * (place + 1 - first))
        deck[place], deck[other] = deck[other], deck[place]


@large_helper
def _finish_phase_one(rules: Any, state: Any, move: int) -> None:
    state.one = state.start
    while True:
        phase_one.play(rules, state.one, move)
        if phase_one.is_over(rules, state.one):
            break
        move = lowest_number(phase_one.legal_moves(rules, state.one))
    phase_one.start_phase_two(rules, state.one, state.two)


@helper
def _judged_chance(weights: Any, rules: Any, state: Any, seat: int) -> float:
    state.question.seat = state.two.attacker
    state.question.legal = state.question.usual = 0
    state.question.may_decline = True  # The priors are not wanted, and one move is the cheapest.
    judge(weights, rules, state.two, state.question, state.judgement)
    place = 0
    while state.judgement.seats[place] != seat:
        place += 1
    return float(state.judgement.ends[place])


@helper
def _choose(state: Any, _seat: int, legal: Bits, usual: Bits, may_decline: bool) -> Bits:
    drawn = chance(state)
    return at_random(legal, drawn / SLIPS, may_decline) if drawn < SLIPS else usual


@compiled
def _chances(
    weights: Any, stack_rules_array: Any, rules_by_trump: Any, states: Any, moves: Any, work: int
) -> Any:
    rules, state = stack_rules_array[0], states[0]
    seat = state.start.to_move
    losses = np.zeros(len(moves))
    guesses = 0
    while work > 0 or not guesses:
        _shuffle_talon(rules, state)
        guesses += 1
        bout_rules = rules_by_trump[phase_one.trump_of(rules, state.start)]
        for index in range(len(moves)):
            _finish_phase_one(rules, state, moves[index])
            work -= rules.pack_size - state.start.cards_used
            if state.uses_network:
                losses[index] += _judged_chance(weights[0], bout_rules, state, seat)
                work -= _WORK_PER_JUDGEMENT
            else:
                work -= play_to_end(bout_rules, state.two, _choose, state)
                losses[index] += loser_of(state.two) == seat
    for index in range(len(moves)):
        losses[index] /= guesses
    return losses


def _position(phase: PhaseOne) -> BitPhaseOne:
    """Return the position on bit sets, with the talon sorted so that its order is not known."""
    talon = sorted(ORDER[card] for card in phase.talon)
    drawn = ORDER[phase.drawn] if phase.drawn else NO_CARD
    cards_used = len(pack(len(phase.stacks))) - len(talon)
    # Of the cards before the talon only the last is ever read: it may be the one that names trumps.
    position = BitPhaseOne([drawn] * cards_used + talon, 0, cards_used, to_move=phase.to_move)
    position.drawn = drawn
    position.may_give_top = phase.legal != ("draw",)
    for seat, stack in enumerate(phase.stacks):
        position.stacks[seat] = bits_of(stack)
        for card in stack:
            position.under[ORDER[card]] = position.tops[seat]
            position.tops[seat] = ORDER[card]
    return position


def gift_chances(phase: PhaseOne, random: Random, work: int) -> dict[Move, float]:
    """Return each legal move's chance of losing, after about `work` for all of them together."""
    players = len(phase.stacks)
    states = np.zeros(1, _STATE)
    states["random"] = random.getrandbits(64)
    states["uses_network"] = can_judge(phase.rules, players)
    states["start"] = to_records(_position(phase))
    rules = to_records(stack_rules(phase.rules, players))
    rules_by_trump = np.concatenate([bout_rules_array(phase.rules, trump) for trump in SUITS])
    moves = np.array([int(to) if to else DRAW_OR_KEEP for _, to in map(split, phase.legal)], "i8")
    chances = _chances(trained_weights(), rules, rules_by_trump, states, moves, work)
    return dict(zip(phase.legal, chances.tolist(), strict=True))

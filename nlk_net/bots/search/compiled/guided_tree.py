"""A tree search that the network guides, in place of playouts.

A visit walks down from the root, as in `compiled/tree.py`, and pauses at the first choice that is
new. There the network says how the game is likely to end, and each choice on the way is charged
with what that costs the player who made it. The network also gives each of the new moves a prior.
At a node the player takes the move with the lowest mean cost, less a bonus that grows with its
prior and shrinks with its visits (the rule known as PUCT).
"""

from collections.abc import Sequence
from math import sqrt
from random import Random
from typing import Any

import numpy as np

from nlk_net.bots.search.compiled.compiler import chance, compiled, helper, large_helper
from nlk_net.bots.search.compiled.network import JUDGEMENT, MAX_MOVES, judge, trained_weights
from nlk_net.bots.search.compiled.nodes import ROOT, children_of, likely_line, move_to
from nlk_net.bots.search.compiled.records import bout_rules_array, record_type, to_records
from nlk_net.bots.search.tree import EXPLORATION, Branch
from nlk_net.game import Move
from nlk_net.game.bits import Bits
from nlk_net.game.bitwise.phase_two import (
    PAUSE,
    BitPhaseTwo,
    Question,
    is_forced,
    loser_of,
    play_bout,
)
from nlk_net.game.cards import MAX_PLAYERS
from nlk_net.game.phase_two import STALEMATE_BOUTS, PhaseTwo

# A loss costs 1. A game with no loser costs everybody a little, so a safe player plays to win.
DRAW_COST = 0.15
NO_LOSER = MAX_PLAYERS  # In a list of chances by seat, this entry follows the seats.
ENDS = MAX_PLAYERS + 1

_MAX_PATH = 128
_WORK_PER_VISIT = 34  # A visit takes about as long as this many bouts, besides its walk.
_EVEN_SHARE = 0.04  # This share of the priors is spread evenly, as the network may overlook a move.
_LEAST_SPREAD = 0.05
_EXPLORATION_SCALE = 2  # It makes the same `exploration` suit both PUCT and UCB1.

NODE = np.dtype(
    [
        ("card", "i8"),  # This card leads to the node. Taking or passing is 0.
        ("first_child", "i4"),
        ("children", "i4"),
        ("visits", "i4"),
        ("prior", "f4"),
        ("cost", "f4"),  # It is the mean for the player who chose to come here.
        ("movers_cost", "f4"),  # It is the mean for the player who chooses here.
    ]
)
STATE = np.dtype(
    [
        ("seat", "i8"),
        ("random", "u8"),
        ("habits", "f8", MAX_PLAYERS),
        ("exploration", "f8"),
        ("nodes_used", "i8"),
        ("root_ends", "f8", (MAX_MOVES, ENDS)),  # Each move at the root has its mean of `ends`.
        # The rest is about the present visit.
        ("position", record_type(BitPhaseTwo)),
        ("question", record_type(Question)),
        ("judgement", JUDGEMENT),
        ("ends", "f8", ENDS),  # Each seat has its chance of losing.
        ("depth", "i8"),  # The visit has made this many choices.
        ("path", "i8", _MAX_PATH + 1),  # It has passed these nodes, from the root on.
        ("choosers", "i8", _MAX_PATH + 1),  # These seats chose at them.
    ],
    align=True,
)


@helper
def cost_of(ends: Any, seat: int) -> float:
    return float(ends[seat] + DRAW_COST * ends[NO_LOSER])


@helper
def spread_of(cost: float) -> float:
    """Return how much the moves are likely to differ, which is little once a game is decided."""
    return _LEAST_SPREAD + sqrt(abs(cost * (1 - cost)))


@helper
def _choose(chooser: Any, seat: int, legal: Bits, usual: Bits, may_decline: bool) -> Bits:
    state, nodes = chooser
    if is_forced(legal, may_decline):
        return legal
    node = nodes[state.path[state.depth]]
    state.choosers[state.depth] = seat
    if not node.children:
        question = state.question
        question.seat = seat
        question.legal = legal
        question.usual = usual
        question.may_decline = may_decline
        return PAUSE

    child = node.first_child
    if not state.habits[seat] or chance(state) >= state.habits[seat]:
        child = _most_promising_child(nodes, node, state.exploration)
    state.depth += 1
    state.path[state.depth] = child
    return int(nodes[child].card)


@helper
def _most_promising_child(nodes: Any, node: Any, exploration: float) -> int:
    bonus = exploration * spread_of(node.movers_cost) * sqrt(node.visits)
    best = int(node.first_child)
    lowest = np.inf
    for index in range(node.first_child, node.first_child + node.children):
        child = nodes[index]
        bound = child.cost - bonus * child.prior / (1 + child.visits)
        if bound < lowest:
            best = index
            lowest = bound
    return best


@helper
def _add_children(state: Any, nodes: Any) -> None:
    """Give the visit's last node a child for each move, if there is room."""
    judgement = state.judgement
    first, count = state.nodes_used, judgement.move_count
    if first + count > len(nodes) or state.depth == _MAX_PATH:
        return
    state.nodes_used += count
    node = nodes[state.path[state.depth]]
    node.first_child = first
    node.children = count
    # Until a move is tried, it is taken to be as good as the position.
    cost = cost_of(state.ends, state.question.seat)
    for index in range(count):
        child = nodes[first + index]
        child.card = judgement.moves[index]
        child.children = child.visits = 0
        child.prior = (1 - _EVEN_SHARE) * judgement.priors[index] + _EVEN_SHARE / count
        child.cost = cost
        child.movers_cost = 0


@helper
def _charge_path(state: Any, nodes: Any) -> None:
    for step in range(state.depth + 1):
        node = nodes[state.path[step]]
        node.visits += 1
        share = 2 / (node.visits + 1)  # Later visits know more, so they count more in a mean.
        node.movers_cost += share * (cost_of(state.ends, state.choosers[step]) - node.movers_cost)
        if step:
            node.cost += share * (cost_of(state.ends, state.choosers[step - 1]) - node.cost)
        if step == 1:
            move = state.path[step] - nodes[ROOT].first_child
            for end in range(ENDS):
                state.root_ends[move, end] += share * (state.ends[end] - state.root_ends[move, end])


@large_helper
def visit(weights: Any, rules: Any, start: Any, state: Any, nodes: Any) -> None:
    """Make one visit from the position `start`, and leave its result in `state.ends`."""
    state.position = start
    state.depth = 0
    position = state.position
    for end in range(ENDS):
        state.ends[end] = 0
    while position.holders > 1 and position.idle_bouts < STALEMATE_BOUTS:
        if not play_bout(rules, position, _choose, (state, nodes)):
            judgement = state.judgement
            judge(weights, rules, position, state.question, judgement)
            for place in range(position.holders):
                state.ends[judgement.seats[place]] = judgement.ends[place]
            state.ends[NO_LOSER] = judgement.ends[position.holders]
            _add_children(state, nodes)
            break
    else:
        state.ends[loser_of(position) if position.holders == 1 else NO_LOSER] = 1
    _charge_path(state, nodes)


@compiled
def _run(
    weights: Any, rules: Any, start: Any, states: Any, nodes: Any, work: int
) -> tuple[int, float]:
    state = states[0]
    visits, losses = 0, 0.0
    while work > 0:
        visit(weights[0], rules[0], start[0], state, nodes)
        visits += 1
        losses += state.ends[state.seat]
        work -= state.depth + _WORK_PER_VISIT
    return visits, losses


class GuidedTree:
    """A `Tree` with `room` for so many nodes, from a position that the network can judge."""

    def __init__(
        self, phase: PhaseTwo, seat: int, random: Random, room: int, habits: Sequence[float] = ()
    ) -> None:
        self._phase = phase
        self._seat = seat
        self._rules = bout_rules_array(phase.rules, phase.trump)
        self._start = to_records(BitPhaseTwo.of(phase))
        self._nodes = np.empty(1 + room, NODE)
        self._nodes[ROOT] = 0
        self._states = np.zeros(1, STATE)
        state = self._states[0]
        state["seat"] = seat
        state["random"] = random.getrandbits(64)
        state["habits"][: len(habits)] = habits
        state["nodes_used"] = 1

    def run(self, work: int, exploration: float = EXPLORATION) -> tuple[int, float]:
        self._states[0]["exploration"] = exploration * _EXPLORATION_SCALE
        visits, losses = _run(
            trained_weights(), self._rules, self._start, self._states, self._nodes, work
        )
        return visits, losses

    def branches(self) -> list[Branch]:
        chances = self._states[0]["root_ends"][:, self._seat].tolist()
        branches = [
            Branch(move_to(node, self._phase), int(node["visits"]), int(node["visits"]) * lose)
            for node, lose in zip(children_of(self._nodes, ROOT), chances, strict=False)
        ]
        return sorted(branches, key=lambda branch: -branch.visits)

    def line(self, least_visits: int) -> list[Move]:
        return likely_line(self._nodes, self._phase, least_visits)

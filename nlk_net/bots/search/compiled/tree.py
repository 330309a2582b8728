"""The tree search of `nlk_net.bots.search.tree`, compiled.

This tree holds no positions, only the cards that lead from one choice to the next. Each visit
copies the root's position and plays the whole game from there, with `_choose` making every move.
At first `_choose` walks down the tree. From a new node on, it makes the playout's moves.
So one loop does both, and the rules are not written again.
"""

from collections.abc import Sequence
from math import log, sqrt
from random import Random
from typing import Any

import numpy as np

from nlk_net.bots.search.compiled.compiler import chance, compiled, helper, large_helper
from nlk_net.bots.search.compiled.nodes import ROOT, children_of, likely_line, move_to
from nlk_net.bots.search.compiled.records import bout_rules_array, record_type, to_records
from nlk_net.bots.search.playout import EARLY_OUT, SLIPS, at_random
from nlk_net.bots.search.tree import EXPLORATION, Branch
from nlk_net.game import Move
from nlk_net.game.bits import Bits, lowest_card
from nlk_net.game.bitwise.phase_two import NOBODY, BitPhaseTwo, is_forced, loser_of, play_to_end
from nlk_net.game.cards import MAX_PLAYERS
from nlk_net.game.phase_two import PhaseTwo

_MAX_PATH = 128
_WORK_PER_VISIT = 4  # A visit takes about as long as this many bouts, besides its game.
_OFF_THE_TREE = -1
_UNTRIED_BOUND = 9.0  # No move that has been tried has so high a bound.

_NODE = np.dtype(
    [
        ("card", "i8"),  # This card leads to the node. Taking or passing is 0.
        ("first_child", "i4"),
        ("children", "i4"),
        ("visits", "i4"),
        ("losses", "i4"),  # Only the searching seat's losses count.
        ("mean_score", "f4"),  # The score is that of the player who chose to come here.
        # It is 1 / sqrt(visits), which is read far more often than it changes.
        ("uncertainty", "f4"),
    ]
)
_STATE = np.dtype(
    [
        ("seat", "i8"),
        ("random", "u8"),
        ("slips", "f8"),
        ("habits", "f8", MAX_PLAYERS),
        ("exploration", "f8"),
        ("nodes_used", "i8"),
        # The rest is about the present visit.
        ("position", record_type(BitPhaseTwo)),
        ("node", "i8"),
        ("path", "i8", _MAX_PATH),  # The visit has chosen these nodes.
        ("choosers", "i8", _MAX_PATH),  # These seats chose them.
        ("depth", "i8"),  # The path has this many nodes.
        ("scores", "f8", MAX_PLAYERS),
    ],
    align=True,
)


@helper
def _choose(chooser: Any, seat: int, legal: Bits, usual: Bits, may_decline: bool) -> Bits:
    state, nodes = chooser
    if is_forced(legal, may_decline):
        return legal
    if state.node != _OFF_THE_TREE:
        return _step_down(state, nodes, seat, legal, lowest_card(usual), may_decline)
    drawn = chance(state)
    if drawn < state.slips:
        return at_random(legal, drawn / state.slips, may_decline)
    return usual


@large_helper
def _step_down(
    state: Any, nodes: Any, seat: int, legal: Bits, usual: Bits, may_decline: bool
) -> Bits:
    """Go on to a child of the present node, and return its card."""
    node = nodes[state.node]
    if not node.children and not _add_children(state, nodes, legal, usual, may_decline):
        state.node = _OFF_THE_TREE
        return usual

    child = node.first_child
    if nodes[child].visits and chance(state) >= state.habits[seat]:
        child = _most_promising_child(nodes, node, state.exploration)
    state.path[state.depth] = child
    state.choosers[state.depth] = seat
    state.depth += 1
    if nodes[child].visits and state.depth < _MAX_PATH:
        state.node = child
    else:
        state.node = _OFF_THE_TREE
    return int(nodes[child].card)


@helper
def _add_children(state: Any, nodes: Any, legal: Bits, usual: Bits, may_decline: bool) -> bool:
    """Give the present node a child for each move. Return False if there is no room for them."""
    first = state.nodes_used
    count = legal.bit_count()
    if may_decline:
        count += 1
    if first + count > len(nodes):
        return False
    state.nodes_used += count
    nodes[state.node].first_child = first
    nodes[state.node].children = count
    nodes[first].card = usual
    others = legal ^ usual
    # If declining is a move and not the usual one, the cards run out just before the last child.
    for child in range(first + 1, first + count):
        nodes[child].card = lowest_card(others)
        others ^= nodes[child].card
    return True


@helper
def _most_promising_child(nodes: Any, node: Any, exploration: float) -> int:
    bonus = exploration * sqrt(log(node.visits))
    best = int(node.first_child)
    highest = -1.0
    for child in range(node.first_child, node.first_child + node.children):
        bound = _UNTRIED_BOUND
        if nodes[child].visits:
            bound = nodes[child].mean_score + bonus * nodes[child].uncertainty
        if bound > highest:
            best = child
            highest = bound
    return best


@helper
def _credit_path(state: Any, nodes: Any, loser: int) -> None:
    """Add the result of the finished game to the nodes that the visit has passed."""
    end = state.position
    for seat in range(end.players):
        state.scores[seat] = 1 - EARLY_OUT * end.outs / end.players
    for place in range(end.outs):
        state.scores[end.went_out[place]] = 1 - EARLY_OUT * place / end.players
    state.scores[state.seat] = 1  # A search this deep needs no other aim than not to lose.
    if loser != NOBODY:
        state.scores[loser] = 0

    for step in range(state.depth):
        node = nodes[state.path[step]]
        node.visits += 1
        if loser == state.seat:
            node.losses += 1
        node.mean_score += (state.scores[state.choosers[step]] - node.mean_score) / node.visits
        node.uncertainty = 1 / sqrt(node.visits)


@compiled
def _run(rules: Any, start: Any, states: Any, nodes: Any, work: int) -> tuple[int, int]:
    state = states[0]
    visits = losses = 0
    while work > 0:
        state.position = start[0]
        state.depth = 0
        state.node = ROOT if len(nodes) > 1 else _OFF_THE_TREE
        bouts = play_to_end(rules[0], state.position, _choose, (state, nodes))
        loser = loser_of(state.position)
        if state.depth:
            _credit_path(state, nodes, loser)
        nodes[ROOT].visits += 1
        visits += 1
        if loser == state.seat:
            losses += 1
        work -= bouts + state.depth + _WORK_PER_VISIT
    return visits, losses


class CompiledTree:
    """A `Tree` with `room` for so many nodes besides its root. With none, it only plays out."""

    def __init__(
        self,
        phase: PhaseTwo,
        seat: int,
        random: Random,
        room: int,
        habits: Sequence[float] = (),
        slips: float = SLIPS,
    ) -> None:
        self._phase = phase
        self._rules = bout_rules_array(phase.rules, phase.trump)
        self._start = to_records(BitPhaseTwo.of(phase))
        self._nodes = np.zeros(1 + room, _NODE)
        self._states = np.zeros(1, _STATE)
        state = self._states[0]
        state["seat"] = seat
        state["random"] = random.getrandbits(64)
        state["slips"] = slips
        state["habits"][: len(habits)] = habits
        state["nodes_used"] = 1

    def run(self, work: int, exploration: float = EXPLORATION) -> tuple[int, int]:
        self._states[0]["exploration"] = exploration
        visits, losses = _run(self._rules, self._start, self._states, self._nodes, work)
        return visits, losses

    def branches(self) -> list[Branch]:
        branches = [
            Branch(move_to(node, self._phase), int(node["visits"]), int(node["losses"]))
            for node in children_of(self._nodes, ROOT)
        ]
        return sorted(branches, key=lambda branch: -branch.visits)

    def line(self, least_visits: int) -> list[Move]:
        return likely_line(self._nodes, self._phase, least_visits)

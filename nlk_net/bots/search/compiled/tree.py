"""The tree search, compiled.

Each visit plays `play_bouts` from the start of the present bout, and `_choose` makes its moves:
first those already made in this bout, then those of the tree, and from a new node on the playout's.
So the tree holds no positions, and the rules are not written again.
"""

from collections.abc import Sequence
from functools import partial
from math import log, sqrt
from random import Random
from typing import Any

import numpy as np

from nlk_net.bots.search.compiled.compiler import (
    RULES_DIGEST,
    array_rules,
    chance,
    compiled,
    helper,
)
from nlk_net.bots.search.playout import (
    EARLY_OUT,
    SLIPS,
    TO_THE_END,
    BitRules,
    at_random,
    play_bouts,
    seating,
)
from nlk_net.bots.search.tree import EXPLORATION, Branch
from nlk_net.game import Move
from nlk_net.game.bits import BIT, Bits, cards_in
from nlk_net.game.cards import MAX_PLAYERS
from nlk_net.game.moves import card_verb
from nlk_net.game.phase_two import PhaseTwo

_MAX_PATH = 128
_MAX_SCRIPT = 4 * MAX_PLAYERS
_WORK_PER_VISIT = 4

# A node is a choice. Its children lie side by side, the `normal` bot's first.
_NODE = np.dtype([
    ("card", "i8"), ("first", "i4"), ("children", "i4"), ("visits", "i4"), ("losses", "i4"),
    ("mean", "f4"), ("doubt", "f4"),
])  # fmt: skip
_WALK = np.dtype([
    ("random", "u8"), ("slips", "f8"), ("habits", "f8", MAX_PLAYERS), ("seat", "i8"),
    ("hands", "i8", MAX_PLAYERS), ("after", "i8", MAX_PLAYERS), ("players", "i8"),
    ("attacker", "i8"), ("holders", "i8"), ("idle_bouts", "i8"),
    ("script", "i8", _MAX_SCRIPT), ("scripted", "i8"), ("step", "i8"),
    ("path", "i8", _MAX_PATH), ("choosers", "i8", _MAX_PATH), ("depth", "i8"),
    ("node", "i8"), ("nodes_used", "i8"), ("exploration", "f8"),
])  # fmt: skip


@helper
def _choose(chooser: Any, seat: int, legal: Bits, usual: Bits, may_decline: int) -> Bits:
    walk, nodes = chooser
    if not (legal if may_decline else legal & legal - 1):
        return legal
    if walk.step < walk.scripted:
        walk.step += 1
        return int(walk.script[walk.step - 1])
    if walk.node >= 0:
        return int(_descend(walk, nodes, seat, legal, usual & -usual, may_decline))
    drawn = chance(walk)
    return at_random(legal, drawn / walk.slips, may_decline) if drawn < walk.slips else usual


@partial(helper, inline=False)
def _descend(walk: Any, nodes: Any, seat: int, legal: Bits, usual: Bits, may_decline: int) -> Bits:
    node = nodes[walk.node]
    if not node.children:
        count = legal.bit_count() + may_decline
        if walk.nodes_used + count > len(nodes):
            walk.node = -1
            return usual
        node.first, node.children = walk.nodes_used, count
        walk.nodes_used += count
        others = legal ^ usual
        for n in range(count):  # the last gets no card, if that is a move and not the usual one
            nodes[node.first + n].card = others & -others if n else usual
            others &= others - (n > 0)

    best = node.first
    if nodes[best].visits and chance(walk) >= walk.habits[seat]:
        bonus, highest = walk.exploration * sqrt(log(node.visits)), -1.0
        for child in range(node.first, node.first + node.children):
            bound = nodes[child].mean + bonus * nodes[child].doubt if nodes[child].visits else 9.0
            if bound > highest:
                best, highest = child, bound
    walk.path[walk.depth], walk.choosers[walk.depth] = best, seat
    walk.depth += 1
    walk.node = best if nodes[best].visits and walk.depth < _MAX_PATH else -1
    return int(nodes[best].card)


def _compile(rules_digest: str) -> Any:
    def visit(walks: Any, nodes: Any, rules: BitRules, work: int) -> tuple[int, int]:
        """Returns the number of visits, and the searcher's losses in them."""
        walk, visits, losses = walks[0], 0, 0
        players = walk.players if len(rules_digest) else 0
        hands, after, went_out = np.zeros((3, players), np.int64)
        scores = np.zeros(players)
        while work > 0:
            for seat in range(players):
                hands[seat], after[seat] = walk.hands[seat], walk.after[seat]
            walk.step, walk.depth, walk.node = 0, 0, 0 if len(nodes) > 1 else -1
            outs, loser, bouts, _, _ = play_bouts(
                rules, hands, after, walk.attacker, walk.holders, walk.idle_bouts, went_out,
                _choose, (walk, nodes), TO_THE_END,
            )  # fmt: skip
            for seat in range(players):
                scores[seat] = 0 if seat == loser else 1 - EARLY_OUT * outs / players
            for place in range(outs):
                scores[went_out[place]] = 1 - EARLY_OUT * place / players
            scores[walk.seat] = loser != walk.seat  # a search this deep needs no other aim
            nodes[0].visits += 1
            for step in range(walk.depth):
                node = nodes[walk.path[step]]
                node.visits += 1
                node.losses += loser == walk.seat
                node.mean += (scores[walk.choosers[step]] - node.mean) / node.visits
                node.doubt = 1 / sqrt(node.visits)
            visits, losses = visits + 1, losses + (loser == walk.seat)
            work -= bouts + walk.depth + _WORK_PER_VISIT
        return visits, losses

    return compiled(visit)


_visit = _compile(RULES_DIGEST)


class CompiledTree:
    """As `PlainTree`, with `room` for so many nodes. With none, it only plays out."""

    def __init__(
        self,
        phase: PhaseTwo,
        seat: int,
        random: Random,
        room: int,
        habits: Sequence[float] = (),
        slips: float = SLIPS,
    ) -> None:
        self._phase, self._nodes = phase, np.zeros(1 + room, _NODE)
        self._walks = np.zeros(1, _WALK)
        self._rules = array_rules(phase)
        hands, script = _bout_so_far(phase)
        walk, after = self._walks[0], seating(phase)
        lists = {"hands": hands, "after": after, "script": script, "habits": habits}
        for name, values in lists.items():
            walk[name][: len(values)] = values
        walk["random"], walk["slips"], walk["seat"] = random.getrandbits(64), slips, seat
        walk["players"], walk["holders"] = len(hands), len(phase.in_play)
        walk["attacker"], walk["idle_bouts"] = phase.attacker, phase.idle_bouts
        walk["scripted"], walk["nodes_used"] = len(script), 1

    def run(self, work: int, exploration: float = EXPLORATION) -> tuple[int, int]:
        self._walks[0]["exploration"] = exploration
        visits, losses = _visit(self._walks, self._nodes, self._rules, work)
        return visits, losses

    def branches(self) -> list[Branch]:
        """Of a position with a choice, the most visited first."""
        return [
            Branch(_move(self._phase, int(node["card"])), int(node["visits"]), int(node["losses"]))
            for node in self._children(self._nodes[0])
        ]

    def line(self, least_visits: int) -> list[Move]:
        phase, node, line = self._phase.copy(), self._nodes[0], []
        while phase.legal:
            move = phase.legal[0]
            if len(phase.legal) > 1:
                if node["visits"] < least_visits or not node["children"]:
                    break
                node = self._children(node)[0]
                move = _move(phase, int(node["card"]))
            phase.play(move)
            line.append(move)
        return line

    def _children(self, node: Any) -> list[Any]:
        children = self._nodes[node["first"] : node["first"] + node["children"]]
        return sorted(children, key=lambda child: -child["visits"])


def _move(phase: PhaseTwo, card: Bits) -> Move:
    return f"{card_verb(phase.legal)} {cards_in(card)[0]}" if card else phase.legal[-1]


def _bout_so_far(phase: PhaseTwo) -> tuple[list[Bits], list[Bits]]:
    """Hands and choices that lead from a bout's start to here. The attacker throws every card."""
    hands, script = phase.hands.copy(), []
    for place, card in enumerate(phase.table):
        hands[phase.defender if place % 2 else phase.attacker] |= BIT[card]
        script.append(BIT[card])
    if phase.table and hands[phase.attacker].bit_count() == 1:
        del script[0]  # that lead was no choice
    if phase.legal[-1] == "pass":
        asked = phase.in_play[: phase.in_play.index(phase.to_move)]
        script += [
            0 for seat in asked if seat != phase.defender and phase.hands[seat] & phase.ranks
        ]
    return hands, script

"""Reading moves from the nodes of a compiled tree.

The nodes lie in one array. The root is the first, and a node's children lie side by side, with the
`normal` bot's move first. A node has at least `card`, `first_child`, `children` and `visits`.
"""

from typing import Any

from nlk_net.game import Move
from nlk_net.game.bits import cards_in
from nlk_net.game.moves import card_verb
from nlk_net.game.phase_two import PhaseTwo

ROOT = 0


def children_of(nodes: Any, parent: int) -> Any:
    count = nodes[parent]["children"]
    first = nodes[parent]["first_child"] if count else 0
    return nodes[first : first + count]


def move_to(node: Any, phase: PhaseTwo) -> Move:
    """Return the move that leads from `phase` to this node."""
    if not node["card"]:
        return phase.legal[-1]  # The last legal move is to take or to pass.
    (card,) = cards_in(int(node["card"]))
    return f"{card_verb(phase.legal)} {card}"


def likely_line(nodes: Any, phase: PhaseTwo, least_visits: int) -> list[Move]:
    """Return the most visited moves from the root on, with the forced ones between them."""
    phase = phase.copy()
    index = ROOT
    line = []
    while phase.legal:
        move = phase.legal[0]
        if len(phase.legal) > 1:
            if nodes[index]["visits"] < least_visits or not nodes[index]["children"]:
                break
            index = nodes[index]["first_child"] + children_of(nodes, index)["visits"].argmax()
            move = move_to(nodes[index], phase)
        phase.play(move)
        line.append(move)
    return line

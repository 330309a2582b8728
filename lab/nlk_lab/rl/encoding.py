"""Moves as action numbers, and positions as arrays. docs/rl-environment.md has the tables."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlk_net.bots import Turn
from nlk_net.game import Card, Move, View
from nlk_net.game.cards import CARDS, MAX_PLAYERS, ORDER, SUITS, pack
from nlk_net.game.events import Discarded, Event, Out, Took
from nlk_net.game.moves import BARE_VERBS, CARD_VERBS, split
from nlk_net.game.phase_two import STALEMATE_BOUTS
from nlk_net.game.public_state import PublicState, state_after

Observation = dict[str, NDArray[np.int8]]

# There is an action for each card, then for each bare verb, and then for a gift to each seat
# clockwise from the mover.
FIRST_VERB = len(CARDS)
FIRST_GIFT = FIRST_VERB + len(BARE_VERBS)
ACTIONS = FIRST_GIFT + MAX_PLAYERS - 1

# An observation has two rows for each player, and then these, which are counted from its end.
# The focus is the card to place or to beat, and the roles are attacker and defender.
_SHARED_ROWS = 5
TABLE_ROW, FOCUS_ROW, TALON_ROW, TRUMPS_ROW, ROLES_ROW = range(-_SHARED_ROWS, 0)


def action_for(move: Move, turn: Turn) -> int:
    """Return the number of the action that makes `move` at this turn."""
    return action_of(move, turn.view)


def move_for(action: int, turn: Turn) -> Move:
    """Return the move that `action` makes. Raises `ValueError` if the mask forbids it."""
    return move_of(action, turn.legal, turn.view)


def observation_for(turn: Turn) -> Observation:
    """Return what `env` would show at this turn, so that a trained agent can be a bot."""
    return observe(state_after(turn.events, turn.rules), turn.view, turn.legal)


def features_for(turn: Turn) -> NDArray[np.float32]:
    """Return what `single_env` and `vector_env` would show at this turn."""
    return features(state_after(turn.events, turn.rules), turn.view)


def action_of(move: Move, view: View) -> int:
    verb, target = split(move)
    if verb in CARD_VERBS:
        return ORDER[target]
    if verb == "give":
        places_clockwise = (int(target) - view.seat) % len(view.counts)
        return FIRST_GIFT + places_clockwise - 1
    return FIRST_VERB + BARE_VERBS.index(verb)


def move_of(action: int | None, legal: Sequence[Move], view: View) -> Move:
    for move in legal:
        if action_of(move, view) == action:
            return move
    allowed = [action_of(move, view) for move in legal]
    raise ValueError(f"Action {action} is not legal now. The action mask allows {allowed}.")


def mask_of(legal: Sequence[Move], view: View) -> NDArray[np.bool_]:
    """Return an array that is true at the actions of the `legal` moves."""
    mask = np.zeros(ACTIONS, bool)
    for move in legal:
        mask[action_of(move, view)] = True
    return mask


def shape_for(players: int) -> tuple[int, int]:
    """Return the rows and columns of an observation."""
    return 2 * players + _SHARED_ROWS, len(CARDS)


def features_length(players: int) -> int:
    rows, columns = shape_for(players)
    return (rows + 1) * columns + 1


def observe(state: PublicState, view: View, legal: Sequence[Move]) -> Observation:
    return {"observation": _rows(state, view), "action_mask": mask_of(legal, view).astype(np.int8)}


def features(state: PublicState, view: View) -> NDArray[np.float32]:
    """Return an observation's rows, a row of places in the stacks, and the stalemate count."""
    places = np.zeros(len(CARDS))
    if view.phase == 1:
        for stack in state.hands:
            for place_from_top, card in enumerate(reversed(stack), 1):
                places[ORDER[card]] = 1 / place_from_top
    stalemate = _idle_bouts(state.events) / STALEMATE_BOUTS
    return np.concatenate([_rows(state, view).ravel(), places, [stalemate]], dtype=np.float32)


def _rows(state: PublicState, view: View) -> NDArray[np.int8]:
    players = len(state.hands)
    rows = np.zeros(shape_for(players), np.int8)
    for place in range(players):
        hand = state.hands[(view.seat + place) % players]
        _mark(rows[place], hand)
        if view.phase == 1:
            _mark(rows[players + place], hand[-1:])

    table = view.table or ()
    _mark(rows[TABLE_ROW], table)
    if view.drawn:
        _mark(rows[FOCUS_ROW], [view.drawn])
    elif len(table) % 2 == 1:
        _mark(rows[FOCUS_ROW], table[-1:])
    _mark(rows[TALON_ROW], set(pack(players)).difference(state.dealt.cards, state.draws))

    if view.trump and view.attacker is not None and view.defender is not None:
        rows[TRUMPS_ROW, SUITS.index(view.trump) :: len(SUITS)] = 1
        rows[ROLES_ROW, (view.attacker - view.seat) % players] = 1
        rows[ROLES_ROW, MAX_PLAYERS + (view.defender - view.seat) % players] = 1
    return rows


def _mark(row: NDArray[Any], cards: Iterable[Card]) -> None:
    for card in cards:
        row[ORDER[card]] = 1


def _idle_bouts(events: Sequence[Event]) -> int:
    """Return the number of bouts since a card was last discarded or a player went out."""
    bouts = 0
    for event in reversed(events):
        if isinstance(event, Discarded | Out):
            break
        if isinstance(event, Took):
            bouts += 1
    return bouts

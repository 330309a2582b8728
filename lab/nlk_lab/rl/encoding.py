"""Moves as action numbers, and positions as arrays."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from nlk_client.state.game import GameState
from nlk_net.bots import Turn
from nlk_net.game import Move, Rules, View
from nlk_net.game.cards import CARDS, MAX_PLAYERS, ORDER, SUITS, pack
from nlk_net.game.events import Discarded, Event, Out, Took
from nlk_net.game.moves import BARE_VERBS, CARD_VERBS, split
from nlk_net.game.phase_two import STALEMATE_BOUTS

Observation = dict[str, NDArray[np.int8]]

# The actions: a card each, then these verbs, then a gift to each seat clockwise from the mover.
FIRST_VERB = len(CARDS)
FIRST_GIFT = FIRST_VERB + len(BARE_VERBS)
ACTIONS = FIRST_GIFT + MAX_PLAYERS - 1
_OTHER_ROWS = 5


def action_for(move: Move, turn: Turn) -> int:
    return action_of(move, turn.view)


def move_for(action: int, turn: Turn) -> Move:
    """Raises `ValueError` for an action that the mask forbids."""
    return move_of(action, turn.legal, turn.view)


def observation_for(turn: Turn) -> Observation:
    """What the environment would show at this turn, so that a trained agent can be a bot."""
    return observe(state_after(turn.events, turn.rules), turn.view, turn.legal)


def features_for(turn: Turn) -> NDArray[np.float32]:
    """What `single_env` and `vector_env` would show at this turn."""
    return features(state_after(turn.events, turn.rules), turn.view)


def features(state: GameState, view: View) -> NDArray[np.float32]:
    """The rows of `observe`, a row of places in the stacks, and the stalemate count."""
    places = np.zeros(len(CARDS))
    for stack in state.hands if view.phase == 1 else ():
        places[[ORDER[card] for card in stack]] = 1 / np.arange(len(stack), 0, -1)
    planes = observe(state, view, ())["observation"].ravel()
    return np.concatenate(
        [planes, places, [_idle_bouts(state.events) / STALEMATE_BOUTS]], dtype=np.float32
    )


def features_length(players: int) -> int:
    rows, columns = shape_for(players)
    return (rows + 1) * columns + 1


def _idle_bouts(events: Sequence[Event]) -> int:
    since = takewhile(lambda event: not isinstance(event, Discarded | Out), reversed(events))
    return sum(isinstance(event, Took) for event in since)


def shape_for(players: int) -> tuple[int, int]:
    return 2 * players + _OTHER_ROWS, len(CARDS)


def action_of(move: Move, view: View) -> int:
    verb, target = split(move)
    if verb in CARD_VERBS:
        return ORDER[target]
    if verb == "give":
        return FIRST_GIFT + (int(target) - view.seat - 1) % len(view.counts)
    return FIRST_VERB + BARE_VERBS.index(verb)


def move_of(action: int | None, legal: Sequence[Move], view: View) -> Move:
    for move in legal:
        if action_of(move, view) == action:
            return move
    allowed = [action_of(move, view) for move in legal]
    raise ValueError(f"Action {action} is not legal now. The action mask allows {allowed}.")


def state_after(events: Sequence[Event], rules: Rules) -> GameState:
    return GameState.after(events, None, rules)


def observe(state: GameState, view: View, legal: Sequence[Move]) -> Observation:
    players, table = len(state.hands), view.table or ()
    hands = state.hands[view.seat :] + state.hands[: view.seat]
    seen = {*state.dealt.cards, *state.draws}
    rows = [
        *hands,
        *(hand[-1:] if view.phase == 1 else [] for hand in hands),
        table,
        [view.drawn] if view.drawn else table[-1:] * (len(table) % 2),
        [card for card in pack(players) if card not in seen],
    ]
    planes = np.zeros(shape_for(players), np.int8)
    for plane, cards in zip(planes, rows, strict=False):
        plane[[ORDER[card] for card in cards]] = 1
    if view.trump and view.attacker is not None and view.defender is not None:
        planes[-2, SUITS.index(view.trump) :: len(SUITS)] = 1
        planes[-1, (view.attacker - view.seat) % players] = 1
        planes[-1, MAX_PLAYERS + (view.defender - view.seat) % players] = 1
    mask = np.zeros(ACTIONS, np.int8)
    mask[[action_of(move, view) for move in legal]] = 1
    return {"observation": planes, "action_mask": mask}

"""NLK as a PettingZoo AEC environment. docs/learning.md describes its actions and observations."""

from collections.abc import Sequence
from random import Random
from typing import Any, ClassVar

try:
    import numpy as np
    from gymnasium import spaces
    from numpy.typing import NDArray
    from pettingzoo import AECEnv
    from pettingzoo.utils import wrappers
except ImportError as error:
    error.add_note('nlk_lab.rl needs PettingZoo. In a clone of nlk, run: pip install ".[rl]"')
    raise

from nlk_client.game_state import GameState
from nlk_client.line.board import board
from nlk_client.words.style import Style
from nlk_net.bots import Turn
from nlk_net.game import Game, Move, Rules, View, shuffled
from nlk_net.game.cards import CARDS, MAX_PLAYERS, ORDER, SUITS, pack
from nlk_net.game.events import Dealt, Event
from nlk_net.game.moves import BARE_VERBS, CARD_VERBS, split
from nlk_net.game.rules import STANDARD

__all__ = ["action_for", "env", "move_for", "observation_for"]

Observation = dict[str, NDArray[np.int8]]

# The actions: a card each, then these verbs, then a gift to each seat clockwise from the mover.
_FIRST_VERB = len(CARDS)
_FIRST_GIFT = _FIRST_VERB + len(BARE_VERBS)
_ACTIONS = _FIRST_GIFT + MAX_PLAYERS - 1
_OTHER_ROWS = 5


def action_for(move: Move, turn: Turn) -> int:
    return _action(move, turn.view)


def move_for(action: int, turn: Turn) -> Move:
    """Raises `ValueError` for an action that the mask forbids."""
    return _move(action, turn.legal, turn.view)


def observation_for(turn: Turn) -> Observation:
    """What the environment would show at this turn, so that a trained agent can be a bot."""
    return _observation(_state_after(turn.events, turn.rules), turn.view, turn.legal)


def env(
    *, players: int = 4, rules: Rules = STANDARD, render_mode: str | None = None
) -> "AECEnv[str, Observation, int]":
    """An episode is one game. Its loser gets -1, and the others share +1."""
    return wrappers.OrderEnforcingWrapper(_Environment(players, rules, render_mode))


class _Environment(AECEnv):  # type: ignore[misc]
    metadata: ClassVar = {"name": "nlk_v0", "render_modes": ["ansi"], "is_parallelizable": False}

    def __init__(self, players: int, rules: Rules, render_mode: str | None) -> None:
        super().__init__()
        pack(players)  # refuses a table of another size
        if render_mode not in (None, "ansi"):
            raise ValueError('render_mode must be "ansi" or None')
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self._rules, self._random = rules, Random()
        shape = (2 * players + _OTHER_ROWS, len(CARDS))
        self.action_spaces = {agent: spaces.Discrete(_ACTIONS) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, shape, np.int8),
                action_mask=spaces.Box(0, 1, (_ACTIONS,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[Any]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._random.seed(int(seed))
        self.agents = self.possible_agents.copy()
        players = len(self.agents)
        blank, dealer = ("",) * players, self._random.randrange(players)
        deck = shuffled(str(self._random.getrandbits(128)), blank)
        self._game = Game(deck, players=players, dealer=dealer, rules=self._rules)
        dealt = Dealt("", dealer, "", tuple(self.agents), self._game.first_cards, blank)
        self._state = _state_after([dealt], self._rules)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[self._game.to_move]

    def observe(self, agent: str) -> Observation:
        game, seat = self._game, self.possible_agents.index(agent)
        legal = game.legal_moves if seat == game.to_move else ()
        return _observation(self._state, game.view(seat), legal)

    def step(self, action: int | None) -> None:
        game = self._game
        if game.outcome:
            self._was_dead_step(action)
            return
        for event in game.play(_move(action, game.legal_moves, game.view(game.to_move))):
            self._state.apply(event)
        self.agent_selection = self.possible_agents[game.to_move]
        if outcome := self._state.ended:
            self.terminations = dict.fromkeys(self.agents, True)
            if outcome.loser is not None:
                self.rewards = dict.fromkeys(self.agents, 1 / (game.players - 1))
                self.rewards[self.agents[outcome.loser]] = -1.0
            self._accumulate_rewards()

    def render(self) -> str | None:
        if self.render_mode is None:
            return None
        style = Style("utf-8")
        return "\n".join(map(style.text, board(self._state, style, open_hands=True)))

    def close(self) -> None:
        pass


def _action(move: Move, view: View) -> int:
    verb, target = split(move)
    if verb in CARD_VERBS:
        return ORDER[target]
    if verb == "give":
        return _FIRST_GIFT + (int(target) - view.seat - 1) % len(view.counts)
    return _FIRST_VERB + BARE_VERBS.index(verb)


def _move(action: int | None, legal: Sequence[Move], view: View) -> Move:
    for move in legal:
        if _action(move, view) == action:
            return move
    allowed = [_action(move, view) for move in legal]
    raise ValueError(f"Action {action} is not legal now. The action mask allows {allowed}.")


def _state_after(events: Sequence[Event], rules: Rules) -> GameState:
    assert isinstance(events[0], Dealt)
    state = GameState(events[0], None, rules.options())
    for event in events:
        state.apply(event)
    return state


def _observation(state: GameState, view: View, legal: Sequence[Move]) -> Observation:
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
    planes = np.zeros((2 * players + _OTHER_ROWS, len(CARDS)), np.int8)
    for plane, cards in zip(planes, rows, strict=False):
        plane[[ORDER[card] for card in cards]] = 1
    if view.trump and view.attacker is not None and view.defender is not None:
        planes[-2, SUITS.index(view.trump) :: len(SUITS)] = 1
        planes[-1, (view.attacker - view.seat) % players] = 1
        planes[-1, MAX_PLAYERS + (view.defender - view.seat) % players] = 1
    mask = np.zeros(_ACTIONS, np.int8)
    mask[[_action(move, view) for move in legal]] = 1
    return {"observation": planes, "action_mask": mask}

"""The game in PettingZoo's terms."""

from random import Random
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils import wrappers

from nlk_lab.rl.encoding import ACTIONS, Observation, move_of, observe, shape_for
from nlk_net.game import Replay, Rules, Setup
from nlk_net.game.cards import check_players, in_order
from nlk_net.game.public_state import PublicState, state_after
from nlk_net.game.rules import STANDARD


def env(
    *, players: int = 4, rules: Rules = STANDARD, render_mode: str | None = None
) -> "AECEnv[str, Observation, int]":
    """Return a PettingZoo environment in which the caller plays every seat.

    An episode is one game. Its loser gets -1, and the others share +1.
    """
    return wrappers.OrderEnforcingWrapper(_Environment(players, rules, render_mode))


class _Environment(AECEnv):  # type: ignore[misc]
    metadata: ClassVar = {
        "name": "nlk_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(self, players: int, rules: Rules, render_mode: str | None) -> None:
        super().__init__()
        check_players(players)
        if render_mode not in (None, "ansi", "human"):
            raise ValueError('render_mode must be "ansi", "human" or None')
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self._rules = rules
        self._random = Random()
        shape = shape_for(players)
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, shape, np.int8),
                action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8),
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
        setup = Setup(
            dealer=self._random.randrange(players),
            secret=str(self._random.getrandbits(128)),
            names=tuple(self.agents),
            cuts=("",) * players,
            rules=self._rules,
        )
        replay = Replay(setup)
        self._game = replay.game
        self._state = state_after(replay.events, self._rules)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[self._game.to_move]
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> Observation:
        game = self._game
        seat = self.possible_agents.index(agent)
        legal = game.legal_moves if seat == game.to_move else ()
        return observe(self._state, game.view(seat), legal)

    def step(self, action: int | None) -> None:
        game = self._game
        if game.outcome:
            self._was_dead_step(action)
            return
        for event in game.play(move_of(action, game.legal_moves, game.view(game.to_move))):
            self._state.apply(event)
        self.agent_selection = self.possible_agents[game.to_move]
        if outcome := self._state.ended:
            self.terminations = dict.fromkeys(self.agents, True)
            if outcome.loser is not None:
                self.rewards = dict.fromkeys(self.agents, 1 / (game.players - 1))
                self.rewards[self.agents[outcome.loser]] = -1.0
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        if self.render_mode == "human":
            print(_describe(self._state), end="\n\n")
        return _describe(self._state) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """Do nothing. PettingZoo requires this method of an environment that renders."""


def _describe(state: PublicState) -> str:
    """Return the position as text, with every card spelled as it is in a move."""
    if state.trump is None:
        lines = [f"Talon: {state.talon} cards. The top of a stack is its last card."]
    else:
        lines = [f"Trumps: {state.trump}."]
    for seat, name in enumerate(state.names):
        cards = state.hands[seat] if state.trump is None else in_order(state.hands[seat])
        if seat in state.out:
            lines.append(f"  {name} is out")
        elif seat == state.attacker:
            lines.append(f"  {name} attacks: {' '.join(cards)}")
        elif seat == state.defender:
            lines.append(f"  {name} defends: {' '.join(cards)}")
        else:
            lines.append(f"  {name}: {' '.join(cards)}")
    if state.drawn:
        lines.append(f"Drawn: {state.drawn}")
    if state.table:
        lines.append(f"On the table: {' '.join(state.table)}")
    return "\n".join(lines)

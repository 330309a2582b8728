"""Many games of `single_env` at once, on the compiled rules."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from nlk_lab.rl.encoding import ACTIONS, features_length
from nlk_lab.rl.single import Features, spaces_for
from nlk_net.bots.search import installed_search
from nlk_net.game import Rules
from nlk_net.game.cards import check_players
from nlk_net.game.rules import STANDARD

# The opponents of each level make this share of their moves at random.
_SLIPS = {"normal": 0.0, "easy": 1.0}


def vector_env(
    num_envs: int, opponents: str = "normal", *, players: int = 4, rules: Rules = STANDARD
) -> VectorEnv[Features, Any, Any]:
    """Return a Gymnasium vector environment of `num_envs` games, each with one learner.

    The opponents are `easy` or `normal`. Raises `ImportError` without the extra `fast`.
    """
    check_players(players)
    if opponents not in _SLIPS or num_envs < 1:
        raise ValueError('It needs at least one game, and "easy" or "normal" opponents.')
    if not installed_search().compiled:
        raise ImportError('vector_env needs the extra `fast`. In a clone: pip install ".[fast]"')
    return _Environments(num_envs, _SLIPS[opponents], players, rules)


class _Environments(VectorEnv[Features, Any, Any]):
    """A game that ends is dealt again in the same step."""

    def __init__(self, num_envs: int, slips: float, players: int, rules: Rules) -> None:
        from nlk_lab.rl.compiled_games import Games  # This imports Numba, which may be missing.

        self.metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}
        self.num_envs = num_envs
        self._length = features_length(players)
        self.single_observation_space, self.single_action_space = spaces_for(players)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._games = Games(num_envs, players, rules, slips)
        self._masks: NDArray[np.bool_] | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Features, dict[str, Any]]:
        super().reset(seed=seed)
        self._games.seed(self.np_random.integers(2**63, size=self.num_envs))
        observations, _, _ = self._advance(np.zeros(self.num_envs, np.int64))
        return observations, {"action_mask": self._masks}

    def step(self, actions: Any) -> tuple[Features, Any, Any, Any, dict[str, Any]]:
        actions = np.array(actions, np.int64)
        masks = self.action_masks()
        if actions.shape != (self.num_envs,) or actions.min() < 0 or actions.max() >= ACTIONS:
            raise ValueError(f"It takes {self.num_envs} actions, each from 0 to {ACTIONS - 1}.")
        illegal = ~masks[np.arange(self.num_envs), actions]
        actions[illegal] = masks[illegal].argmax(axis=1)  # Take the first legal actions.
        observations, rewards, ended = self._advance(actions)
        info = {"action_mask": self._masks, "illegal": illegal}
        return observations, rewards, ended, np.zeros_like(ended), info

    def action_masks(self) -> NDArray[np.bool_]:
        if self._masks is None:
            raise ValueError("Call `reset` first.")
        return self._masks

    def _advance(self, actions: NDArray[np.int64]) -> tuple[Features, Any, Any]:
        observations = np.zeros((self.num_envs, self._length), np.float32)
        self._masks = np.zeros((self.num_envs, ACTIONS), bool)
        rewards = np.zeros(self.num_envs)
        self._games.advance(actions, observations, self._masks, rewards)
        ended = rewards != 0  # Every end has a reward, and no other step has.
        return observations, rewards, ended

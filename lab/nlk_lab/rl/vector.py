"""Many games of `single_env` at once, on the compiled rules."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from nlk_lab.rl.encoding import ACTIONS
from nlk_lab.rl.single import Features, MaskType, spaces_for
from nlk_net.bots.search import installed_search
from nlk_net.game import Rules
from nlk_net.game.cards import check_players
from nlk_net.game.rules import STANDARD

# A policy takes observations and their masks, one row a game, and returns an action for each row.
Policy: TypeAlias = Callable[[Features, NDArray[np.bool_]], ArrayLike]

# The opponents of each level make this share of their moves at random.
_SLIPS = {"normal": 0.0, "easy": 1.0}


def vector_env(
    num_envs: int, opponents: str | Policy = "normal", *, players: int = 4, rules: Rules = STANDARD
) -> VectorEnv[Features, Any, Any]:
    """Return a Gymnasium vector environment of `num_envs` games, each with one learner.

    The opponents are `easy`, `normal`, or a function `policy(observations, masks)` that returns a
    legal action for each row. Raises `ImportError` without the extra `fast`.
    """
    return VectorEnvironment(num_envs, opponents, players, rules, np.bool_)


def sb3_env(envs: VectorEnv[Features, Any, Any]) -> Any:
    """Return the result of `vector_env` or `gymnasium.make_vec` as Stable-Baselines3's `VecEnv`.

    Raises `ImportError` without the extra `sb3`.
    """
    if not isinstance(envs, VectorEnv) or not isinstance(envs.unwrapped, VectorEnvironment):
        raise TypeError("sb3_env takes the compiled vector environment, as `vector_env` makes it.")
    try:
        from nlk_lab.rl.stable_baselines import Adapter  # This imports PyTorch, which is slow.
    except ImportError as error:
        error.add_note('sb3_env needs the extra `sb3`. In a clone: pip install ".[sb3]"')
        raise
    return Adapter(envs)


def _keep_freed_memory() -> None:
    """Stop glibc from returning a step's arrays to the system, which halves the speed.

    It keeps up to twice the size of the largest block that was ever freed, so we free a large one.
    """
    np.empty(16 * 2**20, np.uint8)


class VectorEnvironment(VectorEnv[Features, Any, Any]):
    """A game that ends is dealt again in the same step."""

    def __init__(
        self,
        num_envs: int,
        opponents: str | Policy,
        players: int,
        rules: Rules,
        mask_type: MaskType,
    ) -> None:
        check_players(players)
        is_level = isinstance(opponents, str) and opponents in _SLIPS
        if not (is_level or callable(opponents)) or num_envs < 1:
            raise ValueError(
                'It needs at least one game, and "easy" or "normal" opponents, or a policy.'
            )
        if not installed_search().compiled:
            raise ImportError(
                'vector_env needs the extra `fast`. In a clone: pip install ".[fast]"'
            )
        from nlk_lab.rl.compiled_games import Games  # This imports Numba, which may be missing.

        _keep_freed_memory()
        self.metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}
        self.num_envs = num_envs
        self.single_observation_space, self.single_action_space = spaces_for(players)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        slips = _SLIPS[opponents] if isinstance(opponents, str) else None
        self._games = Games(num_envs, players, rules, slips)
        self._all = np.arange(num_envs, dtype=np.int64)
        self._policy = None if isinstance(opponents, str) else opponents
        self._mask_type = mask_type
        # There are masks only while every game waits for the learner. So if a policy raises an
        # error, the next step is refused, and cannot make the learner's move at an opponent's turn.
        self._masks: NDArray[np.bool_] | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Features, dict[str, Any]]:
        numbers = self._all
        if options and "reset_mask" in options:
            numbers = self._chosen_by(np.asarray(options["reset_mask"]))
        super().reset(seed=seed)
        self._masks = None
        self._games.seed(numbers, self.np_random.integers(2**63, size=self.num_envs)[numbers])
        self._deal(numbers)
        observations, self._masks = self._games.observe(self._all)
        return observations, {"action_mask": self.action_masks()}

    def step(self, actions: Any) -> tuple[Features, Any, Any, Any, dict[str, Any]]:
        actions = np.array(actions, np.int64)
        masks = self.action_masks()
        if not _are_actions(actions, self.num_envs):
            raise ValueError(f"It takes {self.num_envs} actions, each from 0 to {ACTIONS - 1}.")
        illegal = masks[self._all, actions] == 0
        actions[illegal] = masks[illegal].argmax(axis=1)  # Take the first legal actions.

        self._masks = None
        self._games.play(self._all, actions)
        self._play_policy(self._all)
        rewards = self._games.rewards(self._all)
        ended = rewards != 0
        endings = self._describe_endings(ended, illegal) if ended.any() else {}
        self._deal(self._all[ended])
        observations, self._masks = self._games.observe(self._all)
        info = {"action_mask": self.action_masks(), "illegal": illegal, **endings}
        return observations, rewards, ended, np.zeros_like(ended), info

    def action_masks(self) -> NDArray[Any]:
        if self._masks is None:
            raise ValueError("Call `reset` first.")
        # It is a copy, since the compiled rules trust that an action which passed it is legal.
        return self._masks.astype(self._mask_type)

    def _chosen_by(self, reset_mask: NDArray[Any]) -> NDArray[np.int64]:
        if reset_mask.dtype != bool or reset_mask.shape != (self.num_envs,):
            raise ValueError(f"reset_mask must be an array of {self.num_envs} booleans.")
        if self._masks is None and not reset_mask.all():
            raise ValueError("Call `reset` for all the games first.")
        return np.compress(reset_mask, self._all)

    def _deal(self, numbers: NDArray[np.int64]) -> None:
        while len(numbers):  # Now and then a game gives the learner no choice at all.
            self._games.deal(numbers)
            self._play_policy(numbers)
            numbers = numbers[self._games.rewards(numbers) != 0]

    def _play_policy(self, numbers: NDArray[np.int64]) -> None:
        """Make the opponents' choices, until each of these games is over or asks the learner."""
        if self._policy is None:
            return
        while len(numbers := self._games.waiting_for_opponents(numbers)):
            observations, masks = self._games.observe(numbers)
            actions = np.array(self._policy(observations, masks.copy()), np.int64)
            rows = len(numbers)
            if not _are_actions(actions, rows) or not masks[np.arange(rows), actions].all():
                raise ValueError(
                    f"The opponents' policy must return an action for each of its {rows} rows, "
                    f"and one that the row's mask allows. It returned {actions}."
                )
            self._games.play(numbers, actions)

    def _describe_endings(
        self, ended: NDArray[np.bool_], illegal: NDArray[np.bool_]
    ) -> dict[str, Any]:
        """Return the last observations and infos, laid out as in Gymnasium's own vectors.

        There a key with an underscore tells which games have a value under the key without it.
        """
        numbers = self._all[ended]
        final_obs = np.full(self.num_envs, None, object)
        for number, observation in zip(numbers, self._games.observe(numbers)[0], strict=True):
            final_obs[number] = observation
        final_info = {
            "action_mask": np.zeros((self.num_envs, ACTIONS), self._mask_type),
            "_action_mask": ended.copy(),
            "illegal": illegal & ended,
            "_illegal": ended.copy(),
        }
        return {
            "final_obs": final_obs,
            "_final_obs": ended.copy(),
            "final_info": final_info,
            "_final_info": ended.copy(),
        }


def _are_actions(actions: NDArray[np.int64], count: int) -> bool:
    return actions.shape == (count,) and bool(actions.min() >= 0 and actions.max() < ACTIONS)

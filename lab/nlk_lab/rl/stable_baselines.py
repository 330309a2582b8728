"""The vector environment in Stable-Baselines3's terms, which are not Gymnasium's."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from gymnasium.vector import VectorEnv
from stable_baselines3.common.vec_env import VecEnv

from nlk_lab.rl.single import Features

Indices: TypeAlias = int | Iterable[int] | None


class Adapter(VecEnv):  # type: ignore[misc]
    """A `VecEnv` stands for a list of environments. Here one object plays all their games."""

    def __init__(self, envs: VectorEnv[Features, Any, Any]) -> None:
        self._envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> Features:
        # One seed serves all the games, and only for the first reset after `seed` was called.
        observations, _ = self._envs.reset(seed=self._seeds[0])
        self._reset_seeds()
        return observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Features, Any, Any, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self._envs.step(self._actions)
        ended = terminated | truncated
        infos = [{"illegal": illegal} for illegal in info["illegal"].tolist()]
        for number in np.flatnonzero(ended):
            infos[number]["terminal_observation"] = info["final_obs"][number]
            infos[number]["TimeLimit.truncated"] = not terminated[number]
        return observations, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        self._envs.close()

    def env_method(
        self, method_name: str, *args: Any, indices: Indices = None, **kwargs: Any
    ) -> list[Any]:
        """Return each game's mask. `MaskablePPO` asks for them in this way."""
        if method_name != "action_masks":
            raise AttributeError(f"The games have no method {method_name!r} of their own.")
        masks = getattr(self._envs.unwrapped, method_name)(*args, **kwargs)
        return [masks[number] for number in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        return [getattr(self._envs.unwrapped, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        raise AttributeError(f"The games have no attribute {attr_name!r} of their own.")

    def env_is_wrapped(self, wrapper_class: type, indices: Indices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

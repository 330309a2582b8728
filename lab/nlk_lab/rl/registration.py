"""The environments as `gymnasium.make` and `gymnasium.make_vec` build them.

Their masks are `int8`, the only type that Gymnasium's spaces sample with. Those of `single_env` and
`vector_env` are `bool`, because programs index with them.
"""

from collections.abc import Sequence

import gymnasium
import numpy as np

from nlk_lab.rl.single import SingleEnvironment
from nlk_lab.rl.vector import Policy, VectorEnvironment
from nlk_net.bots import Strategy
from nlk_net.game import Rules
from nlk_net.game.rules import STANDARD


def register() -> None:
    # The entry points are names, since Gymnasium cannot save a function in a spec's JSON.
    gymnasium.register(
        "NLK-v0", entry_point=f"{__name__}:make", vector_entry_point=f"{__name__}:make_vec"
    )


def make(
    opponents: str | Strategy | Sequence[str | Strategy] = "normal",
    players: int | None = None,
    rules: Rules = STANDARD,
    render_mode: None = None,
) -> SingleEnvironment:
    _refuse_rendering(render_mode)
    return SingleEnvironment(opponents, players, rules, np.int8)


def make_vec(
    num_envs: int,
    opponents: str | Policy = "normal",
    players: int = 4,
    rules: Rules = STANDARD,
    render_mode: None = None,
) -> VectorEnvironment:
    _refuse_rendering(render_mode)
    return VectorEnvironment(num_envs, opponents, players, rules, np.int8)


def _refuse_rendering(render_mode: str | None) -> None:
    # Stable-Baselines3 first asks for pictures, and does without them only after a `TypeError`.
    if render_mode is not None:
        raise TypeError("render_mode must be None. Only `nlk_lab.rl.env` renders.")

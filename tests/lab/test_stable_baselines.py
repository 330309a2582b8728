"""These tests run only with the extra `sb3`, which `make test` leaves out for PyTorch's size."""

import re

import gymnasium
import numpy as np
import pytest

from nlk_lab import rl
from tests.support.games import needs_fast
from tests.support.processes import code_blocks

MaskablePPO = pytest.importorskip("sb3_contrib").MaskablePPO
env_util = pytest.importorskip("stable_baselines3.common.env_util")


@pytest.mark.parametrize(
    "make",
    [
        rl.single_env,
        lambda: gymnasium.make("NLK-v0"),
        lambda: env_util.make_vec_env("NLK-v0", 2),
        pytest.param(lambda: rl.sb3_env(gymnasium.make_vec("NLK-v0", 2)), marks=needs_fast),
    ],
    ids=["single", "registered", "their vector", "our vector"],
)
def test_maskable_ppo_trains_with_legal_actions(make):
    model = MaskablePPO("MlpPolicy", make(), n_steps=64, n_epochs=1, seed=1, device="cpu")
    before, illegal = model.policy.parameters_to_vector(), []

    def watch(names, _):
        illegal.extend(info["illegal"] for info in names["infos"])
        return True

    model.learn(128, callback=watch)
    assert illegal == [False] * 128
    assert (model.policy.parameters_to_vector() != before).any()


@needs_fast
def test_the_adapter_plays_the_same_games():
    envs, adapted = rl.vector_env(4), rl.sb3_env(rl.vector_env(4))
    adapted.seed(3)
    first = adapted.reset()
    assert (first == envs.reset(seed=3)[0]).all()
    ends = 0
    for _ in range(100):
        actions = np.stack(adapted.env_method("action_masks")).argmax(axis=1)
        expected, expected_rewards, expected_ends, _, info = envs.step(actions)
        seen, rewards, ended, infos = adapted.step(actions)
        assert (seen == expected).all()
        assert rewards == pytest.approx(expected_rewards)
        assert (ended == expected_ends).all()
        for number in ended.nonzero()[0]:
            ends += 1
            assert (infos[number]["terminal_observation"] == info["final_obs"][number]).all()
    assert ends > 4
    assert (adapted.reset() != first).any()


@needs_fast
def test_the_documented_training_and_self_play_run():
    *_, training, self_play = code_blocks("docs/rl-environment.md", "py")
    names = {}
    for code in (training, self_play):
        exec(re.sub(r"learn\([\d_]+\)", "learn(1)", code), names)
        assert {round(episode["r"].item(), 2) for episode in names["model"].ep_info_buffer} == {
            -1,
            0.33,
        }

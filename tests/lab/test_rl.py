import json
import runpy
import shutil
from functools import partial
from random import Random

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from msgspec.structs import replace
from pettingzoo.test import api_test, seed_test

from nlk_lab import rl
from nlk_lab.rl import single
from nlk_net.bots import easy
from nlk_net.game import Replay
from nlk_net.game.cards import CARDS, ORDER, pack
from nlk_net.game.game import phase_of
from tests.support.games import any_rules, needs_fast, turns
from tests.support.processes import ROOT, TIMEOUT


# Its advice against dictionaries spares only its own masked environments, by name.
@pytest.mark.filterwarnings("ignore:Observation (is not a NumPy|space for each agent probably)")
@pytest.mark.parametrize("players", [4, 9])
def test_pettingzoo_accepts_it(players):
    make = partial(rl.env, players=players, rules=any_rules(players))
    api_test(make(), num_cycles=100)
    seed_test(make, num_cycles=50)


def test_the_loser_pays_the_others():
    env, rewards = rl.env(render_mode="ansi"), []
    env.reset(seed=1)
    assert "Talon: 28 cards" in env.render()
    for _ in env.agent_iter():
        observation, reward, over, _, _ = env.last()
        rewards += [reward] * over
        env.step(None if over else observation["action_mask"].argmax())
    assert sorted(rewards) == [-1, 1 / 3, 1 / 3, 1 / 3]


def test_a_rendering_shows_every_card_in_play():
    env = rl.env(render_mode="ansi")
    env.reset(seed=1)
    game = env.unwrapped._game
    while not game.outcome:
        view = game.view(0)
        cards = [card for seat in range(4) for card in game.view(seat).hand]
        cards += view.table or filter(None, [view.drawn])
        assert sorted(word for word in env.render().split() if word in CARDS) == sorted(cards)
        if view.phase == 2 and not view.table:
            assert f"player_{view.attacker} attacks" in env.render()
            assert f"player_{view.defender} defends" in env.render()
        env.step(env.last()[0]["action_mask"].argmax())


def test_an_observation_hides_the_talons_order_and_a_masked_action_is_refused():
    env = rl.env()
    env.reset(seed=1)
    before = env.last()[0]
    phase_of(env.unwrapped._game).talon.reverse()
    with pytest.raises(ValueError, match="The action mask allows"):
        env.step(0)
    assert (env.last()[0]["observation"] == before["observation"]).all()


def test_a_bots_turn_maps_to_actions_and_back():
    for _, turn in turns(5, [easy] * 5, any_rules(3)):
        if turn:
            seen = rl.observation_for(turn)
            actions = seen["action_mask"].nonzero()[0]
            assert sorted(rl.move_for(action, turn) for action in actions) == sorted(turn.legal)
            assert set(actions) == {rl.action_for(move, turn) for move in turn.legal}
            counts, seat = turn.view.counts, turn.view.seat
            assert tuple(seen["observation"][:5].sum(axis=1)) == counts[seat:] + counts[:seat]


@pytest.mark.filterwarnings("ignore:.*render mode")
def test_gymnasium_accepts_the_single_agent_environment(tmp_path):
    (tmp_path / "first.py").write_text("def choose(turn): return turn.legal[0]")
    env = rl.single_env(["easy", str(tmp_path / "first.py"), easy, "normal"], rules=any_rules(2))
    check_env(env)
    rewards = set()
    for seed in range(12):
        _, info = env.reset(seed=seed)
        over = False
        while not over:
            assert env.action_masks().sum() > 1
            _, reward, over, _, info = env.step(info["action_mask"].nonzero()[0][-(seed % 2)])
            assert not info["illegal"]
            rewards.add((over, reward))
    assert rewards == {(False, 0), (True, -1), (True, 1 / 4)}


def test_features_tell_the_order_of_a_stack_and_the_stalemate_count():
    takes = [lambda turn: "take" if "take" in turn.legal else turn.legal[0]] * 4
    counts = []
    for game, turn in turns(1, takes):
        if turn and turn.view.phase == 1:
            places = rl.features_for(turn)[-53:-1]
            stack = phase_of(game).stacks[0]
            assert [round(1 / places[ORDER[card]]) for card in stack[::-1]] == list(
                range(1, len(stack) + 1)
            )
        elif turn:
            counts.append(phase_of(game).idle_bouts)
            assert round(50 * rl.features_for(turn)[-1]) == counts[-1]
    assert max(counts) > 5


@needs_fast
@pytest.mark.parametrize("seed", range(12))
def test_the_compiled_games_are_the_real_ones(seed, monkeypatch):
    players, rules, random = 4 + seed % 6, any_rules(seed), Random(seed)
    envs, env = (
        rl.vector_env(1, players=players, rules=rules),
        rl.single_env(players=players, rules=rules),
    )
    seen, info = envs.reset(seed=seed)
    for _ in range(8):
        (state,) = envs._games.state["one"]
        deck = [CARDS[card] for card in state["deck"][: len(pack(players))]]
        monkeypatch.setattr(
            single,
            "Replay",
            lambda s, d=deck, n=int(state["dealer"]): Replay(replace(s, dealer=n), deck=d),
        )
        expected, over = env.reset()[0], False
        while not over:
            assert (seen[0] == expected).all()
            assert (info["action_mask"][0] == env.action_masks()).all()
            action = random.choice(env.action_masks().nonzero()[0])
            expected, reward, over, _, _ = env.step(action)
            seen, rewards, ended, _, info = envs.step([action])
            assert (rewards[0], ended[0]) == (reward, over)


@needs_fast
def test_the_example_learns_and_enters_the_arena(nlk):
    example = runpy.run_path(str(shutil.copy(ROOT / "examples/train.py", nlk.folder)))
    np.save(example["WEIGHTS"], example["train"](steps=600, games=128, rate=0.1))
    options = ["--games", 100, "--seed", 1, "--jobs", 1, "--move-seconds", TIMEOUT, "--json"]
    summary = json.loads(nlk.start("arena", "train.py", *options).finish())
    assert summary["bots"][0]["forfeits"] == 0
    assert summary["bots"][0]["rate"] < 0.45  # at random it would lose 73%

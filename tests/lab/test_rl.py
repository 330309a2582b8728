import json
import runpy
import shutil
import zlib
from functools import partial
from random import Random

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from msgspec.structs import replace
from pettingzoo.test import api_test, render_test, seed_test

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
    render_test(make)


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


def test_the_human_mode_prints_each_position(capsys):
    printing, telling = rl.env(render_mode="human"), rl.env(render_mode="ansi")
    for act in (lambda e: e.reset(seed=1), lambda e: e.step(e.last()[0]["action_mask"].argmax())):
        act(printing)
        act(telling)
        assert capsys.readouterr().out == telling.render() + "\n\n"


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


def whimsical_action(observation, mask):
    """A legal action that depends on every number of the observation."""
    legal = mask.nonzero()[0]
    return legal[zlib.crc32(observation.tobytes()) % len(legal)]


def whimsical_policy(observations, masks):
    assert masks.dtype == bool
    assert (masks.sum(axis=1) > 1).all()
    return list(map(whimsical_action, observations, masks))


def whimsical_bot(turn):
    if len(turn.legal) == 1:
        return turn.legal[0]
    mask = rl.observation_for(turn)["action_mask"]
    return rl.move_for(whimsical_action(rl.features_for(turn), mask), turn)


@needs_fast
@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(
    ("policy", "bot", "episodes"),
    [("normal", "normal", 8), (whimsical_policy, whimsical_bot, 2)],
    ids=["level", "policy"],
)
def test_the_compiled_games_are_the_real_ones(seed, policy, bot, episodes, monkeypatch):
    players, rules, random = 4 + seed % 6, any_rules(seed), Random(seed)
    envs, env = (
        rl.vector_env(1, policy, players=players, rules=rules),
        rl.single_env(bot, players=players, rules=rules),
    )
    seen, info = envs.reset(seed=seed)
    for _ in range(episodes):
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
            assert ("final_obs" in info) == over
        assert (info["final_obs"][0] == expected).all()


@needs_fast
def test_games_against_a_policy_do_not_depend_on_each_other():
    many, one = rl.vector_env(16, whimsical_policy), rl.vector_env(1, whimsical_policy)
    seen, info = many.reset(seed=1)
    one.reset()
    one._games.state[0] = many._games.state[11]
    one._masks[0] = info["action_mask"][11]
    ends = 0
    for _ in range(200):
        actions = whimsical_policy(seen, info["action_mask"])
        seen, rewards, ended, _, info = many.step(actions)
        alone, reward, _, _, last = one.step(actions[11:12])
        assert (seen[11] == alone[0]).all()
        assert rewards[11] == reward[0]
        if ended[11]:
            ends += 1
            assert (info["final_obs"][11] == last["final_obs"][0]).all()
    assert ends > 1


@needs_fast
@pytest.mark.parametrize(
    "wrong",
    [
        lambda masks: masks.argmin(axis=1),
        lambda masks: masks.argmax(axis=1) - 64,
        lambda masks: masks.argmax(axis=1) + 64,
        lambda masks: masks,
    ],
    ids=["masked", "negative", "too large", "scores"],
)
def test_a_policys_wrong_answer_is_refused_and_stops_the_games(wrong):
    answer = partial(np.argmax, axis=1)
    envs = rl.vector_env(32, lambda _, masks: answer(masks))
    actions = answer(envs.reset(seed=1)[1]["action_mask"])
    answer = wrong
    with pytest.raises(ValueError, match="policy must return an action for each"):
        envs.step(actions)
    with pytest.raises(ValueError, match="Call `reset`"):
        envs.step(actions)
    answer = partial(np.argmax, axis=1)
    assert (answer(envs.reset(seed=1)[1]["action_mask"]) == actions).all()


@needs_fast
@pytest.mark.parametrize("opponents", ["easy", whimsical_policy])
def test_a_reset_mask_deals_only_its_games_anew(opponents):
    envs, untouched = rl.vector_env(4, opponents), rl.vector_env(4, opponents)
    chosen = np.array([True, False, False, True])
    with pytest.raises(ValueError, match="all the games first"):
        envs.reset(options={"reset_mask": chosen})
    before, _ = envs.reset(seed=1)
    for wrong in (chosen[:3], chosen.astype(int)):
        with pytest.raises(ValueError, match="4 booleans"):
            envs.reset(options={"reset_mask": wrong})
    after, _ = envs.reset(seed=2, options={"reset_mask": chosen})
    assert (after[~chosen] == before[~chosen]).all()
    assert (after[chosen] == untouched.reset(seed=2)[0][chosen]).all()
    assert (after[chosen] != before[chosen]).any(axis=1).all()
    untouched.reset(seed=1)
    for _ in range(100):
        seen, expected = (e.step(e.action_masks().argmax(axis=1))[0] for e in (envs, untouched))
        assert (seen[~chosen] == expected[~chosen]).all()


def test_gymnasium_makes_and_accepts_the_registered_environment():
    env = gymnasium.make("nlk_lab.rl:NLK-v0", opponents="easy", players=5, render_mode=None)
    check_env(env.unwrapped)
    assert env.observation_space == rl.single_env(players=5).observation_space
    _, info = env.reset(seed=1)
    env.action_space.seed(1)
    over = False
    while not over:
        _, _, over, _, info = env.step(env.action_space.sample(info["action_mask"]))
        assert not info["illegal"]
    assert "NLK-v0" in env.spec.to_json()
    with pytest.raises(TypeError, match="render_mode must be None"):
        gymnasium.make("NLK-v0", render_mode="rgb_array")


@needs_fast
def test_only_the_registered_environments_have_int8_masks():
    made = gymnasium.make("NLK-v0"), gymnasium.make_vec("NLK-v0", 2)
    for envs, mask_type in [(made, np.int8), ((rl.single_env(), rl.vector_env(2)), bool)]:
        for env in envs:
            first = env.reset(seed=1)[1]["action_mask"]
            second = env.step(first.argmax(axis=-1))[4]["action_mask"]
            assert first.dtype == second.dtype == env.unwrapped.action_masks().dtype == mask_type


def first_ending(envs):
    """The info of the first step in which a game ends, and which games those are."""
    _, info = envs.reset(seed=1)
    envs.action_space.seed(1)
    while True:
        actions = envs.action_space.sample(tuple(info["action_mask"]))
        _, _, ended, _, info = envs.step(actions)
        if ended.any():
            return info, ended


@needs_fast
def test_an_ending_is_told_as_gymnasiums_own_vector_tells_it():
    same_step = {"autoreset_mode": gymnasium.vector.AutoresetMode.SAME_STEP}
    theirs, _ = first_ending(gymnasium.make_vec("NLK-v0", 8, "sync", same_step))
    ours, ended = first_ending(gymnasium.make_vec("NLK-v0", 8))

    def layout(info):
        return {key: (value.dtype, value.shape) for key, value in info.items()}

    assert layout(ours.pop("final_info")) == layout(theirs.pop("final_info"))
    final_keys = {key: value for key, value in layout(theirs).items() if "final" in key}
    assert final_keys.items() <= layout(ours).items()
    assert not ended.all()
    assert [seen is not None for seen in ours["final_obs"]] == list(ended)
    assert list(ours["_final_obs"]) == list(ours["_final_info"]) == list(ended)


@needs_fast
def test_gymnasiums_wrappers_read_an_ending():
    wrappers = gymnasium.wrappers.vector
    envs = wrappers.DictInfoToList(wrappers.RecordEpisodeStatistics(rl.vector_env(8)))
    envs.reset(seed=1)
    ends = 0
    for _ in range(100):
        _, rewards, ended, _, infos = envs.step(envs.unwrapped.action_masks().argmax(axis=1))
        for reward, over, info in zip(rewards, ended, infos, strict=True):
            assert ("final_obs" in info) == ("episode" in info) == over
            if over:
                ends += 1
                assert info["episode"]["r"] == pytest.approx(reward)
    assert ends > 8


def test_sb3_env_refuses_other_environments():
    for other in (rl.single_env(), gymnasium.make_vec("NLK-v0", 1, "sync")):
        with pytest.raises(TypeError, match="compiled vector environment"):
            rl.sb3_env(other)


@needs_fast
def test_the_example_learns_and_enters_the_arena(nlk):
    example = runpy.run_path(str(shutil.copy(ROOT / "examples/train.py", nlk.folder)))
    np.save(example["WEIGHTS"], example["train"](steps=600, games=128, rate=0.1))
    options = ["--games", 100, "--seed", 1, "--jobs", 1, "--move-seconds", TIMEOUT, "--json"]
    summary = json.loads(nlk.start("arena", "train.py", *options).finish())
    assert summary["bots"][0]["forfeits"] == 0
    assert summary["bots"][0]["rate"] < 0.45  # at random it would lose 73%

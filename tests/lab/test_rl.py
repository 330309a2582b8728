from functools import partial

import pytest
from pettingzoo.test import api_test, seed_test

from nlk_lab import rl
from nlk_net.bots import easy
from nlk_net.game.game import phase_of
from tests.support.games import any_rules, turns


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

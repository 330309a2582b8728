"""Train a policy by REINFORCE, and play it.

    python examples/train.py    # needs the extras `rl` and `fast`; writes weights.npy beside it
    nlk arena examples/train.py

The policy is linear: it scores each card by a few facts about it, and taking or passing by 0.
"""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from nlk_lab import rl
from nlk_net.bots import Turn
from nlk_net.game import Move

WEIGHTS = Path(__file__).with_name("weights.npy")
RANK, SUIT = np.divmod(np.arange(52), 4)
SAME_RANK = np.float32(RANK[:, None] == RANK)
HIGHER = np.float32((SUIT[:, None] == SUIT) & (RANK[:, None] > RANK))


def facts(observations: Any) -> tuple[Any, Any]:
    """Of each card; and of the position, which picks the weights. For four seats."""
    rows = observations[:, :-1].reshape(len(observations), -1, 52)
    own, others, trumps, roles = rows[:, 0], rows[:, 1:4].sum(1), rows[:, 11], rows[:, 12]
    defender = np.einsum("gs,gsc->gc", roles[:, 9:13], rows[:, :4])
    in_suit = defender @ HIGHER > 0
    by_trump = ~in_suit * (1 - trumps) * (defender * trumps).any(1, keepdims=True)
    of_cards = [own, trumps, own * (RANK - 9) / 4, own @ SAME_RANK - 1, others @ SAME_RANK]
    of_cards += [in_suit, by_trump, rows[:, 8] @ SAME_RANK > 0, trumps * (RANK - 9) / 4]
    defends, leads = roles[:, 9], 1 - rows[:, 8].any(1)
    tasks = np.stack([leads, defends, 1 - leads - defends], 1)
    sizes = np.stack([own.any(1), 2 / (1 + own.sum(1)), 2 / (1 + defender.sum(1))], 1)
    situation = (tasks[:, :, None] * sizes[:, None]).reshape(len(rows), -1)
    return np.stack(of_cards, 2, dtype=np.float32), np.float32(situation)


def scores(weights: Any, of_cards: Any, situation: Any, masks: Any) -> Any:
    of_actions = np.zeros(masks.shape)
    of_actions[:, :52] = np.einsum("gcf,gf->gc", of_cards, situation @ weights)
    return np.where(masks, of_actions, -np.inf)


def train(steps: int = 12_000, games: int = 512, rate: float = 0.02) -> Any:
    envs, random = rl.vector_env(games), np.random.default_rng(1)
    observations, info = envs.reset(seed=1)
    weights, traces, mean_reward = np.zeros((9, 9)), np.zeros((games, 9, 9)), 0.0
    gradient, size = np.zeros((9, 9)), np.full((9, 9), 1e-8)
    for step in range(1, steps + 1):
        of_cards, situation = facts(observations)
        scored = scores(weights, of_cards, situation, info["action_mask"])
        chances = np.exp(scored - scored.max(1, keepdims=True))
        chances /= chances.sum(1, keepdims=True)
        actions = (scored + random.gumbel(size=scored.shape)).argmax(1)
        surprise = (np.eye(64)[actions] - chances)[:, :52]
        traces += situation[:, :, None] * np.einsum("gc,gcf->gf", surprise, of_cards)[:, None]

        observations, rewards, ended, _, info = envs.step(actions)
        gradient += np.einsum("g,gsf->sf", rewards[ended] - mean_reward, traces[ended])
        mean_reward += 1e-4 * (rewards[ended] - mean_reward).sum()
        traces[ended] = 0
        if step % 10 == 0:  # RMSProp
            size += (gradient**2 - size) * max(0.02, 10 / step)
            weights += rate * gradient / np.sqrt(size + 1e-8)
            gradient[:] = 0
        if step % 1000 == 0:
            print(f"{step * games:,} decisions: it loses {(1 - 3 * mean_reward) / 4:.1%}")
    return weights


@cache
def trained() -> Any:
    return np.load(WEIGHTS)


def choose(turn: Turn) -> Move:
    if len(turn.legal) == 1:
        return turn.legal[0]
    mask = rl.observation_for(turn)["action_mask"]
    scored = scores(trained(), *facts(rl.features_for(turn)[None]), mask[None])
    return rl.move_for(int(scored.argmax()), turn)


if __name__ == "__main__":
    np.save(WEIGHTS, train())

"""Train a policy by REINFORCE, and play it.

    python examples/train.py    # needs the extras `rl` and `fast`; writes weights.npy beside it
    nlk arena examples/train.py

The policy is linear: it scores each card by a few facts about it, and taking or passing by 0.
How much each fact weighs depends on the situation, such as defending with few cards. Training
plays many games at once. When one ends, the weights move towards the choices that were made in it
if it went better than usual, and away from them if it went worse.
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
# Multiplying a row of cards by one of these counts, for each card, those of its rank or above it.
SAME_RANK = np.float32(RANK[:, None] == RANK)
HIGHER_IN_SUIT = np.float32((SUIT[:, None] == SUIT) & (RANK[:, None] > RANK))
HEIGHT = (RANK - 9) / 4  # A seven has -1, and an ace has 0.75.
# An observation at four seats has these rows; see docs/rl-environment.md.
TABLE_ROW, TRUMPS_ROW, ROLES_ROW = 8, 11, 12
SITUATIONS = FACTS = 9


def facts(observations: Any) -> tuple[Any, Any]:
    """Return the facts about each card, and the situation, for each game's observation."""
    rows = observations[:, :-1].reshape(len(observations), -1, 52)
    hands, table, trumps = rows[:, :4], rows[:, TABLE_ROW], rows[:, TRUMPS_ROW]
    own = hands[:, 0]
    others = hands[:, 1:].sum(1)
    seat_defends = rows[:, ROLES_ROW, 9:13]
    defender = np.einsum("gs,gsc->gc", seat_defends, hands)  # Pick out the defender's cards.

    beaten_in_suit = defender @ HIGHER_IN_SUIT > 0
    defender_has_trump = (defender * trumps).any(1, keepdims=True)
    beaten_by_trump = ~beaten_in_suit & (trumps == 0) & defender_has_trump
    of_cards = [
        own,
        trumps,
        own * HEIGHT,
        own @ SAME_RANK - 1,  # Count our other cards of that rank.
        others @ SAME_RANK,
        beaten_in_suit,
        beaten_by_trump,
        table @ SAME_RANK > 0,
        trumps * HEIGHT,
    ]

    # The situation has a number for each pair of a task and a measure of the hands' sizes.
    leads = np.where(table.any(1), 0, 1)
    defends = seat_defends[:, 0]
    throws = 1 - leads - defends
    tasks = np.stack([leads, defends, throws], 1)
    sizes = np.stack([own.any(1), 2 / (1 + own.sum(1)), 2 / (1 + defender.sum(1))], 1)
    situation = (tasks[:, :, None] * sizes[:, None]).reshape(len(rows), -1)
    return np.stack(of_cards, 2, dtype=np.float32), np.float32(situation)


def scores(weights: Any, of_cards: Any, situation: Any, masks: Any) -> Any:
    """Return each action's score in each game. An illegal action has minus infinity."""
    of_actions = np.zeros(masks.shape)
    of_actions[:, :52] = np.einsum("gcf,gf->gc", of_cards, situation @ weights)
    return np.where(masks, of_actions, -np.inf)


def train(steps: int = 12_000, games: int = 512, rate: float = 0.02) -> Any:
    """Return the weights that `steps` decisions in each of `games` games have taught."""
    envs = rl.vector_env(games)
    random = np.random.default_rng(1)
    observations, info = envs.reset(seed=1)
    weights = np.zeros((SITUATIONS, FACTS))
    gradient = np.zeros_like(weights)
    mean_square = np.full_like(weights, 1e-8)  # RMSProp keeps the gradient's mean square.
    # A game's trace is the change of weights that would make its choices so far more likely.
    traces = np.zeros((games, SITUATIONS, FACTS))
    mean_reward = 0.0
    for step in range(1, steps + 1):
        of_cards, situation = facts(observations)
        scored = scores(weights, of_cards, situation, info["action_mask"])
        chances = np.exp(scored - scored.max(1, keepdims=True))
        chances /= chances.sum(1, keepdims=True)
        # With Gumbel noise added, each action has the highest score with just that chance.
        actions = (scored + random.gumbel(size=scored.shape)).argmax(1)
        surprise = (np.eye(64)[actions] - chances)[:, :52]
        traces += situation[:, :, None] * np.einsum("gc,gcf->gf", surprise, of_cards)[:, None]

        observations, rewards, ended, _, info = envs.step(actions)
        advantages = rewards[ended] - mean_reward
        gradient += np.einsum("g,gsf->sf", advantages, traces[ended])
        mean_reward += 1e-4 * advantages.sum()
        traces[ended] = 0
        if step % 10 == 0:  # The weights are updated by RMSProp.
            mean_square += (gradient**2 - mean_square) * max(0.02, 10 / step)
            weights += rate * gradient / np.sqrt(mean_square + 1e-8)
            gradient[:] = 0
        if step % 1000 == 0:
            # A loss is worth -1 and any other end 1/3, so the mean reward gives the share lost.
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

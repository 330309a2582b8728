"""One learner against bots, in Gymnasium's terms."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from nlk_client.state.game import GameState
from nlk_lab.bots.loading import load_bot
from nlk_lab.rl.encoding import ACTIONS, action_of, features, features_length, move_of
from nlk_net.bots import Strategy
from nlk_net.bots.instance import Bot, BotInstance
from nlk_net.bots.turn import turn_in
from nlk_net.game import Move, Replay, Rules, Setup
from nlk_net.game.cards import pack
from nlk_net.game.rules import STANDARD

Features: TypeAlias = NDArray[np.float32]


def single_env(
    opponents: str | Strategy | Sequence[str | Strategy] = "normal",
    *,
    players: int | None = None,
    rules: Rules = STANDARD,
) -> gymnasium.Env[Features, Any]:
    """An opponent is a level, a bot's file or a function. One of them fills all the other seats."""
    if isinstance(opponents, str) or callable(opponents):
        opponents = [opponents] * ((players or 4) - 1)
    if players not in (None, len(opponents) + 1):
        raise ValueError(f"{players} players need {players - 1} opponents, not {len(opponents)}")
    pack(len(opponents) + 1)  # refuses a table of another size
    bots = [load_bot(bot) if isinstance(bot, str) else Bot("An opponent", bot) for bot in opponents]
    return _Environment(bots, rules)


def spaces_for(players: int) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
    return spaces.Box(0, 1, (features_length(players),), np.float32), spaces.Discrete(ACTIONS)


class _Environment(gymnasium.Env[Features, Any]):
    """The learner has seat 0, and the dealer is drawn by lot."""

    def __init__(self, bots: list[Bot], rules: Rules) -> None:
        self._bots, self._rules = bots, rules
        self.observation_space, self.action_space = spaces_for(len(bots) + 1)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Features, dict[str, Any]]:
        super().reset(seed=seed)
        while True:  # now and then a game gives the learner no choice at all
            self._deal()
            self._play_to_a_choice()
            if not self._is_over:
                return self._observe(), {"action_mask": self.action_masks()}

    def step(self, action: int) -> tuple[Features, float, bool, bool, dict[str, Any]]:
        game = self._replay.game
        if self._is_over:
            raise ValueError("The episode is over. Call `reset`.")
        mask = self.action_masks()
        is_legal = bool(mask[action])
        self._play(
            move_of(int(action if is_legal else mask.argmax()), game.legal_moves, game.view(0))
        )
        self._play_to_a_choice()
        lost = game.outcome is not None and game.outcome.loser == 0
        reward = -1.0 if lost else self._is_over / (game.players - 1)
        info = {"action_mask": self.action_masks(), "illegal": not is_legal}
        return self._observe(), reward, self._is_over, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        game, mask = self._replay.game, np.zeros(ACTIONS, bool)
        mask[[action_of(move, game.view(0)) for move in game.legal_moves if not self._is_over]] = (
            True
        )
        return mask

    @property
    def _is_over(self) -> bool:
        return self._replay.game.outcome is not None or 0 in self._state.out

    def _deal(self) -> None:
        random, players = self.np_random, len(self._bots) + 1
        secret, blank, dealer = (
            random.bytes(16).hex(),
            ("",) * players,
            int(random.integers(players)),
        )
        self._replay = Replay(
            Setup(secret=secret, dealer=dealer, names=blank, cuts=blank, rules=self._rules)
        )
        self._state = GameState.of(self._replay, 0)
        order = random.permutation(len(self._bots))
        self._seated = [BotInstance(self._bots[n], random.bytes(8).hex()) for n in order]

    def _play_to_a_choice(self) -> None:
        game = self._replay.game
        while not self._is_over and (game.to_move or len(game.legal_moves) == 1):
            if game.to_move:
                bot = self._seated[game.to_move - 1]
                self._play(bot.choose(turn_in(game, self._replay.events, bot.random)))
            else:
                self._play(game.legal_moves[0])

    def _play(self, move: Move) -> None:
        for event in self._replay.play(move):
            self._state.apply(event)

    def _observe(self) -> Features:
        return features(self._state, self._replay.game.view(0))

"""One learner against bots, in Gymnasium's terms."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from nlk_lab.bots.loading import load_bot
from nlk_lab.rl.encoding import ACTIONS, features, features_length, mask_of, move_of
from nlk_net.bots import Strategy
from nlk_net.bots.instance import Bot, BotInstance
from nlk_net.bots.turn import turn_in
from nlk_net.game import Move, Replay, Rules, Setup
from nlk_net.game.cards import check_players
from nlk_net.game.public_state import state_after
from nlk_net.game.rules import STANDARD

Features: TypeAlias = NDArray[np.float32]
MaskType: TypeAlias = type[np.bool_] | type[np.int8]

_LEARNER = 0  # The learner always has this seat.


def single_env(
    opponents: str | Strategy | Sequence[str | Strategy] = "normal",
    *,
    players: int | None = None,
    rules: Rules = STANDARD,
) -> gymnasium.Env[Features, Any]:
    """Return a Gymnasium environment in which one learner plays against bots.

    An opponent is a level, a bot's file or a function. A single one fills all the other seats.
    """
    return SingleEnvironment(opponents, players, rules, np.bool_)


def _bots_for(
    opponents: str | Strategy | Sequence[str | Strategy], players: int | None
) -> list[Bot]:
    if isinstance(opponents, str) or callable(opponents):
        opponents = [opponents] * ((players or 4) - 1)
    if players not in (None, len(opponents) + 1):
        raise ValueError(f"{players} players need {players - 1} opponents, not {len(opponents)}")
    check_players(len(opponents) + 1)
    return [_bot_for(opponent) for opponent in opponents]


def _bot_for(opponent: str | Strategy) -> Bot:
    if isinstance(opponent, str):
        return load_bot(opponent)
    return Bot("An opponent", opponent)


def spaces_for(players: int) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
    """Return the observation space and the action space of one learner."""
    return spaces.Box(0, 1, (features_length(players),), np.float32), spaces.Discrete(ACTIONS)


class SingleEnvironment(gymnasium.Env[Features, Any]):
    """The learner has seat 0, and the dealer is drawn by lot."""

    def __init__(
        self,
        opponents: str | Strategy | Sequence[str | Strategy],
        players: int | None,
        rules: Rules,
        mask_type: MaskType,
    ) -> None:
        self._bots = _bots_for(opponents, players)
        self._rules = rules
        self._mask_type = mask_type
        self.observation_space, self.action_space = spaces_for(len(self._bots) + 1)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Features, dict[str, Any]]:
        super().reset(seed=seed)
        while True:  # Now and then a game gives the learner no choice at all.
            self._deal()
            self._play_to_a_choice()
            if not self._is_over:
                return self._observe(), {"action_mask": self.action_masks()}

    def step(self, action: int) -> tuple[Features, float, bool, bool, dict[str, Any]]:
        if self._is_over:
            raise ValueError("The episode is over. Call `reset`.")
        game = self._replay.game
        view = game.view(_LEARNER)
        mask = mask_of(game.legal_moves, view)
        illegal = not mask[action]
        if illegal:
            action = int(mask.argmax())  # Take the first legal action.
        self._play(move_of(int(action), game.legal_moves, view))
        self._play_to_a_choice()
        info = {"action_mask": self.action_masks(), "illegal": illegal}
        return self._observe(), self._reward(), self._is_over, False, info

    def action_masks(self) -> NDArray[Any]:
        game = self._replay.game
        legal = () if self._is_over else game.legal_moves
        return mask_of(legal, game.view(_LEARNER)).astype(self._mask_type)

    @property
    def _is_over(self) -> bool:
        return self._replay.game.outcome is not None or _LEARNER in self._state.out

    def _reward(self) -> float:
        game = self._replay.game
        if not self._is_over:
            return 0.0
        if game.outcome and game.outcome.loser == _LEARNER:
            return -1.0
        return 1 / (game.players - 1)

    def _deal(self) -> None:
        random = self.np_random
        players = len(self._bots) + 1
        setup = Setup(
            secret=random.bytes(16).hex(),
            dealer=int(random.integers(players)),
            names=("",) * players,
            cuts=("",) * players,
            rules=self._rules,
        )
        self._replay = Replay(setup)
        self._state = state_after(self._replay.events, self._rules)
        self._opponents = {
            seat: BotInstance(self._bots[number], random.bytes(8).hex())
            for seat, number in enumerate(random.permutation(len(self._bots)), _LEARNER + 1)
        }

    def _play_to_a_choice(self) -> None:
        """Make the opponents' moves and the learner's forced ones."""
        game = self._replay.game
        while not self._is_over:
            if game.to_move != _LEARNER:
                bot = self._opponents[game.to_move]
                self._play(bot.choose(turn_in(game, self._replay.events, bot.random)))
            elif len(game.legal_moves) == 1:
                self._play(game.legal_moves[0])
            else:
                return

    def _play(self, move: Move) -> None:
        for event in self._replay.play(move):
            self._state.apply(event)

    def _observe(self) -> Features:
        return features(self._state, self._replay.game.view(_LEARNER))

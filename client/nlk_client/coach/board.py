"""What the coach needs of a client, and a game that is played on it with no host."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple, Protocol

from nlk_client.i18n import tr
from nlk_client.session.searcher import Searcher
from nlk_client.state.game import GameState
from nlk_client.text.style import Style
from nlk_net.bots.levels import strategy_for
from nlk_net.bots.turn import turn_in
from nlk_net.game import Move, Replay
from nlk_net.game.events import Event
from nlk_net.protocol.replies import Prompt


class Stop(Exception):
    """The player has had enough."""


class Chart(NamedTuple):
    """Of the chance of losing."""

    values: list[float]
    marks: list[int]  # places in `values`
    current: int | None


class Board(Protocol):
    """The methods that wait raise `Stop`."""

    style: Style
    searcher: Searcher

    def say(self, text: str) -> None: ...

    def set_up(self, game: GameState) -> None:
        """The position that all further calls are about."""

    async def show(self, events: Sequence[Event]) -> None:
        """The game has applied these."""

    async def ask_move(self, prompt: Prompt) -> Move: ...

    async def ask(self, question: str, answers: Sequence[str]) -> int: ...


class Practice:
    def __init__(self, board: Board, replay: Replay, seat: int) -> None:
        self.replay, self.game, self.seat = replay, replay.game, seat
        self.state, self._board = GameState.of(replay, seat), board
        board.set_up(self.state)

    @property
    def is_over(self) -> bool:
        """For the player."""
        return self.game.outcome is not None or self.seat in self.state.out

    async def ask(self) -> Move:
        legal = self.game.legal_moves
        prompt = Prompt(len(self.replay.moves), legal, self.game.view(self.seat))
        return await self._board.ask_move(prompt)

    async def play(self, move: Move) -> None:
        for event in self.replay.play(move):
            self.state.apply(event)
            await self._board.show([event])


async def play_on(board: Board, replay: Replay, seat: int, levels: Sequence[str]) -> str:
    """Each other seat is played at its level, or else by the hard bot. Returns how it went."""
    practice, game, random = Practice(board, replay, seat), replay.game, Random()
    while not practice.is_over:
        level = levels[game.to_move] if game.to_move < len(levels) else "hard"
        if len(game.legal_moves) == 1:
            move = game.legal_moves[0]
        elif game.to_move == seat:
            move = await practice.ask()
        else:
            turn = turn_in(game, replay.events, Random(random.random()))
            move = await board.searcher.run(strategy_for(level, board.searcher.search), turn)
        await practice.play(move)
    lost = game.outcome and game.outcome.loser == seat
    return tr("You lost from there.") if lost else tr("You survived from there!")

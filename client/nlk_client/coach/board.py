"""What the coach needs of a client, and a game that is played on it with no host."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from enum import Enum
from random import Random
from typing import NamedTuple, Protocol, TypeVar

from nlk_client.i18n import Phrase, Words, later
from nlk_client.session.searcher import Searcher
from nlk_client.state.game import GameState
from nlk_client.text.style import Style
from nlk_net.bots.levels import strategy_for
from nlk_net.bots.turn import turn_in
from nlk_net.game import Move, Replay
from nlk_net.game.events import Event
from nlk_net.protocol.replies import Prompt

Choice = TypeVar("Choice", bound=Enum)


class Stop(Exception):
    """The player has had enough."""


class Chart(NamedTuple):
    """The chance of losing through a game."""

    values: list[float]
    marks: list[int]  # The mistakes are at these places in `values`.
    current: int | None  # The mistake that is being shown is at this place.


class Board(Protocol):
    """Where the coach shows a game and asks about it. The methods that wait raise `Stop`."""

    style: Style
    searcher: Searcher

    def say(self, words: Words) -> None: ...

    def set_up(self, game: GameState) -> None:
        """Show the position that all further calls are about."""

    def explain(self, text: Phrase) -> None:
        """Show a longer text beside the position, with all hands open, until the next `set_up`."""

    async def show(self, events: Sequence[Event]) -> None:
        """Show events that the game has applied, and pause for the player to follow them."""

    async def ask_move(self, prompt: Prompt, *, hints: bool = False) -> Move:
        """Return the legal move that the player chooses."""

    async def ask(self, question: Words, answers: Sequence[Words], default: int = 0) -> int:
        """Return the place among the answers of the one that the player chooses."""

    def searching(self) -> AbstractContextManager[None]:
        """Return a context for searches, which raises `Stop` as soon as the player goes back."""


async def choose(
    board: Board, question: Words, choices: Sequence[Choice], default: int = 0
) -> Choice:
    """Return the one of these that the player chooses. Each has its label as its value."""
    return choices[await board.ask(question, [later(each.value) for each in choices], default)]


class Practice:
    """A game that goes on from the end of a replay, with the player in one seat."""

    def __init__(self, board: Board, replay: Replay, seat: int) -> None:
        self.replay = replay
        self.game = replay.game
        self.seat = seat
        self.state = GameState.of(replay, seat)
        self._board = board
        board.set_up(self.state)

    @property
    def is_over(self) -> bool:
        """Return whether the game is over for the player, though the others may play on."""
        return self.game.outcome is not None or self.seat in self.state.out

    async def ask(self, *, hints: bool = False) -> Move:
        prompt = Prompt(len(self.replay.moves), self.game.legal_moves, self.game.view(self.seat))
        return await self._board.ask_move(prompt, hints=hints)

    async def play(self, move: Move) -> None:
        for event in self.replay.play(move):
            self.state.apply(event)
            await self._board.show([event])


async def play_on(board: Board, replay: Replay, seat: int, levels: Sequence[str]) -> Phrase:
    """Play the rest of a game against bots of those levels, and return a sentence on how it went.

    The hard bot plays any seat whose level is not known.
    """
    practice, game, random = Practice(board, replay, seat), replay.game, Random()
    while not practice.is_over:
        if len(game.legal_moves) == 1:
            move = game.legal_moves[0]
        elif game.to_move == seat:
            move = await practice.ask(hints=True)
        else:
            level = levels[game.to_move] if game.to_move < len(levels) else "hard"
            turn = turn_in(game, replay.events, Random(random.random()))
            with board.searching():
                move = await board.searcher.run(strategy_for(level, board.searcher.search), turn)
        await practice.play(move)
    if game.outcome and game.outcome.loser == seat:
        return later("You lost from there.")
    return later("You survived from there!")

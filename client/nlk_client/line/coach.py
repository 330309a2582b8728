"""The coach in lines, with no table behind it."""

from collections.abc import Awaitable, Callable

import trio

from nlk_client.line.console import Console
from nlk_client.line.view import SceneView
from nlk_client.line.words import read_answer, read_command
from nlk_client.model.coaching import CoachBoard
from nlk_client.model.controls import Command, Refused
from nlk_client.model.notices import Notice
from nlk_client.session.searcher import Searcher


class LineCoach:
    """A presenter that prints a coach's board of its own, and serves as that board's `Display`."""

    def __init__(self, console: Console, pace: float, searcher: Searcher) -> None:
        self.board = CoachBoard(self, console.style, pace, searcher)
        self._console = console
        self._view = SceneView(console)
        self._redrawn = trio.Event()

    async def run(self, work: Callable[[CoachBoard], Awaitable[None]]) -> None:
        """Run the coach's work on the board. Raises `Stop` if the player ends it."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._read_lines)
            await work(self.board)
            nursery.cancel_scope.cancel()

    def redraw(self) -> None:
        self._view.draw(self.board.scene)
        self._redrawn.set()
        self._redrawn = trio.Event()

    def tell(self, notice: Notice) -> None:
        self._view.tell(notice, wrapped=True)

    def ring(self) -> None:
        """Do nothing, since the coach has no clock and so needs no bell."""

    async def _read_lines(self) -> None:
        while True:
            while self._console.question is None:
                await self._redrawn.wait()
            line = await self._console.read()
            if line is None:
                self.board.perform(Command("back"))
                continue
            try:
                command = read_command(line.text, with_coach=True)
                if command is None or command.action not in (
                    "back",
                    "hint",
                ):  # Others need a table.
                    command = read_answer(line.text.strip(), self.board.scene)
                self.board.perform(command)
            except Refused as refused:
                self._console.show(str(refused.words))

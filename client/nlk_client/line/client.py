"""The line client: it prints the model, and turns the player's lines into commands.

A person's line answers only the question that was open when they began to type it. A script's
lines all come at once, so each of those waits until there is a question for it.
"""

import math
from collections.abc import Callable

import trio

from nlk_client.errors import ClientError
from nlk_client.i18n import later, tr
from nlk_client.line.console import Console, Line
from nlk_client.line.view import BetweenGames, TableView
from nlk_client.line.words import read_answer, read_command
from nlk_client.model.actions import ACTIONS, perform
from nlk_client.model.conditions import When
from nlk_client.model.controls import Command, Refused
from nlk_client.model.model import Model
from nlk_client.model.notices import Notice
from nlk_client.model.scene import Question
from nlk_client.session.session import Session
from nlk_client.text.names import player_name

_QUIET_SECONDS = 3  # After this long with no news, the client says whose move it waits for.
_REMINDER_SECONDS = 20  # A banner that counts is printed again this long before its end.


class LineClient:
    """The line client's presenter, which serves as the model's `Display`."""

    def __init__(self, session: Session, console: Console) -> None:
        self.model = Model(session, self, console.style)
        self._session = session
        self._console = console
        self._view = TableView(console, self.model)
        self._redrawn = trio.Event()

    async def run(self) -> None:
        """Play until the player leaves or the games are over. Raises `ClientError`."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._read_lines)
            nursery.start_soon(self._say_who_is_awaited)
            nursery.start_soon(self._repeat_banners)
            await self.model.run()
            nursery.cancel_scope.cancel()

    def redraw(self) -> None:
        self._view.draw()
        self._redrawn.set()
        self._redrawn = trio.Event()

    def tell(self, notice: Notice) -> None:
        self._view.tell(notice)

    def ring(self) -> None:
        self._console.ring()

    async def _say_who_is_awaited(self) -> None:
        scene, said_at = self.model.scene, None
        while True:
            with trio.move_on_after(_QUIET_SECONDS):
                await self._redrawn.wait()
                continue
            game, seat = scene.game, scene.waiting
            held_up_here = self._session.offline or self._session.playback.behind
            is_running = scene.paused_at is None and not held_up_here
            if game and seat is not None and seat != game.seat and is_running:
                moment = (game.dealt.game, len(game.events))
                if moment != said_at:
                    said_at = moment
                    self._console.show(
                        tr("Waiting for {name}.", name=player_name(game.names[seat]))
                    )
            await self._redrawn.wait()

    async def _repeat_banners(self) -> None:
        """Print a banner that counts down once more, shortly before its end.

        A printed line does not count down, and may have scrolled away since.
        """
        while True:
            banner = self.model.scene.banner
            due = banner.ends_at - _REMINDER_SECONDS if banner and banner.ends_at else -math.inf
            if banner is None or due <= trio.current_time():
                await self._redrawn.wait()
                continue
            with trio.move_on_at(due):
                await self._redrawn.wait()
                continue
            self._view.show_banner(banner)

    async def _read_lines(self) -> None:
        await self._until(self._is_settled)
        while line := await self._console.read():
            if not self._console.interactive:
                await self._wait_for_turn_of(line.text)
                line = Line(line.text, self._console.question)
            self._take(line)
            if self.model.leaving:
                return
            # Enter after `hint` plays the hinted move, however soon it is pressed.
            await self._until(lambda: not self.model.hint_pending)
            # A list that is on its way is printed before the next line can ask for another.
            with trio.move_on_after(_QUIET_SECONDS):
                await self._until(lambda: self.model.dialog is None)
        await self._end_of_input()

    def _take(self, line: Line) -> None:
        try:
            command = self._command_in(line.text) or self._answer(line)
        except Refused as refused:
            self.model.show_presence()
            self._console.show(str(refused.words))
        else:
            perform(self.model, command)

    def _command_in(self, text: str) -> Command | None:
        return read_command(text, with_coach=self.model.board is not None)

    def _answer(self, line: Line) -> Command:
        """Return what a line that is no command means for the open question. Raises `Refused`."""
        question, text = self._console.question, line.text.strip()
        if question is None:
            if text and self.model.board is None:
                raise Refused(later("It is not your move. To chat, type say and your words."))
            return Command("present")
        if line.question != question:
            raise Refused(later("You began that line before this question, so it was not used."))
        if not isinstance(question, BetweenGames):
            return read_answer(text, self.model.shown)
        if text:
            raise Refused(later("That is no command. Enter gets you ready; help lists the rest."))
        return Command("ready")

    async def _end_of_input(self) -> None:
        session = self._session
        await self._close_coach()
        if session.preferences.games:
            # The games may need no more answers, as for a watcher.
            await self._wait_for_turn_of("")
        elif not self._console.interactive:
            # The host's answer to an empty request shows that it has served all that came before.
            session.playback.set_pace(0)
            self.model.request()
            await self._until(self._is_settled)
            if session.offline:
                raise ClientError.say("{reason} Join again later.", reason=session.offline.reason)
        self._console.show(tr("End of input: leaving the table."))
        self.model.leave()

    async def _close_coach(self) -> None:
        """Print the rest of a review that a script has asked for, and leave anything else."""
        model = self.model
        while model.board:
            scene = model.board.scene
            if scene.question and scene.panel:
                perform(model, read_answer("", scene))
            elif scene.question or scene.prompt:
                perform(model, Command("back"))
            await self._redrawn.wait()

    async def _wait_for_turn_of(self, text: str) -> None:
        await self._until(lambda: self._is_settled() and self._is_due(text))

    def _is_settled(self) -> bool:
        """Return whether all that the lines so far have asked for has been printed."""
        model = self.model
        if model.scene.table is None:
            return False
        # The host's answers wait behind the drill, which needs a line first.
        if self._session.offline or isinstance(self._console.question, Question):
            return True
        return model.unanswered == 0 and model.dialog is None

    def _is_due(self, text: str) -> bool:
        """Return whether a script's line should be taken now."""
        question, offline = self._console.question, self._session.offline is not None
        if self.model.board:
            return question is not None
        command = self._command_in(text)
        if command:
            needs_question = ACTIONS[command.action].when in (
                When.BETWEEN_GAMES,
                When.LEAVING,
                When.AFTER_OWN_GAME,
            )
            if not needs_question or self.model.state.watching:
                return not (offline and command.action == "say")
        if offline:
            return False
        if isinstance(question, BetweenGames):
            return command is not None or not self.model.state.said_ready
        return question is not None

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            await self._redrawn.wait()

"""The coach's board: a scene of its own, on which reviews, puzzles and the drill are shown.

The coach is plain sequential code that sets up a position, asks, and waits. The board turns each
such wait into a prompt or a question of its scene, and the player's command ends the wait.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import trio

from nlk_client.coach.board import Stop
from nlk_client.i18n import Phrase, Words, later
from nlk_client.model.controls import Command, Refused
from nlk_client.model.moves import chosen_move
from nlk_client.model.notices import Happening, Notice, Remark
from nlk_client.model.scene import Display, Panel, Question, Scene
from nlk_client.session.hints import hint_for, suggestion
from nlk_client.session.searcher import Searcher, SearchProgress
from nlk_client.state.game import Aids, GameState
from nlk_client.text.style import Style
from nlk_net.game import Move
from nlk_net.game.events import Event
from nlk_net.protocol.replies import Prompt


class CoachBoard:
    """A `coach.board.Board` for any presenter. It needs no session, so `nlk puzzle` uses it too."""

    def __init__(
        self, display: Display, style: Style, pace: float, searcher: Searcher, aids: Aids = Aids.ALL
    ) -> None:
        self.scene = Scene(style=style, aids=aids)
        self.style = style
        self.title = later("Review")
        self.pace = pace
        self.searcher = searcher
        self._display = display
        self._reply: Move | int | Stop | None = None
        self._replied = trio.Event()
        self._searching = trio.CancelScope()
        self._hint_wanted = trio.Event()

    def perform(self, command: Command) -> None:
        """Take a move, an answer, `hint` or `back` from the player. Any other does nothing."""
        try:
            reply = self._reply_for(command)
        except Refused as refusal:
            self.say(refusal.words)
            return
        if reply is not None:
            # The question closes at once, so that a second key or tap cannot answer it again.
            self.scene.prompt = self.scene.question = None
            self._reply = reply
            self._replied.set()
            if isinstance(reply, Stop):
                self._searching.cancel()
        self._display.redraw()

    def say(self, words: Words) -> None:
        self._tell(Remark(words))
        self._display.redraw()

    def tell_progress(self, progress: SearchProgress) -> None:
        """Show how far a search has come. Raises `Stop` if the player has gone back meanwhile."""
        if isinstance(self._reply, Stop):
            self._take_reply()
        self.scene.progress = progress
        self._display.redraw()

    @contextmanager
    def searching(self) -> Iterator[None]:
        """Raise `Stop` as soon as the player goes back, even if a search still awaits its turn."""
        with trio.CancelScope() as self._searching:
            yield
        if self._searching.cancelled_caught:
            self._take_reply()

    def set_up(self, game: GameState) -> None:
        scene = self.scene
        scene.game = game
        scene.panel = scene.progress = scene.waiting = None
        scene.latest = []
        scene.notices.clear()

    def explain(self, text: Phrase) -> None:
        self.scene.panel = Panel(None, text)

    async def show(self, events: Sequence[Event]) -> None:
        scene = self.scene
        assert scene.game
        for event in events:
            self._tell(Happening(event, scene.game))
        scene.waiting = None
        scene.show_events(events, trio.current_time(), self.pace)
        with trio.move_on_after(self.pace):
            await self._wait_for_reply()

    async def ask_move(self, prompt: Prompt, *, hints: bool = False) -> Move:
        self.scene.prompt = prompt
        self.scene.suggested = suggestion(prompt)
        self.scene.waiting = prompt.view.seat
        self.scene.offers_hint = hints
        self._hint_wanted = trio.Event()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._give_hints, prompt)
            self._display.redraw()
            await self._replied.wait()
            nursery.cancel_scope.cancel()
        self.scene.offers_hint = False
        return str(await self._wait_for_reply())

    async def ask(self, question: Words, answers: Sequence[Words], default: int = 0) -> int:
        self.scene.progress = None
        self.scene.question = Question(question, answers, default)
        return int(await self._wait_for_reply())

    async def _give_hints(self, prompt: Prompt) -> None:
        game, hint = self.scene.game, None
        assert game
        while True:
            await self._hint_wanted.wait()
            hint = hint or await hint_for(prompt, game, self.searcher, self.say, among_people=False)
            self._hint_wanted = trio.Event()
            if hint:
                self.scene.suggest(hint.move)
                self.say(Phrase(hint.words, self.style))

    def _tell(self, notice: Notice) -> None:
        self.scene.keep(notice)
        self._display.tell(notice)

    def _reply_for(self, command: Command) -> Move | int | Stop | None:
        if command.action == "back":
            return Stop()
        if command.action == "hint":
            if not self.scene.offers_hint:
                raise Refused(later("There is no hint for this."))
            self._hint_wanted.set()
            return None
        question = self.scene.question
        if command.action == "answer" and question:
            numbers = map(str, range(len(question.answers)))
            return int(command.argument) if command.argument in numbers else None
        return chosen_move(self.scene, command)

    async def _wait_for_reply(self) -> Move | int:
        self._display.redraw()
        await self._replied.wait()
        return self._take_reply()

    def _take_reply(self) -> Move | int:
        """Return the player's reply, or raise `Stop`. Either way it is used only once."""
        reply = self._reply
        assert reply is not None
        self._reply, self._replied = None, trio.Event()
        self.scene.prompt = self.scene.question = None
        if isinstance(reply, Stop):
            raise reply
        return reply

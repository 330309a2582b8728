"""The coach's board as a scene, and the pages of a review on it."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import trio

from nlk_client.coach import review_text
from nlk_client.coach.board import Practice, Stop, play_on
from nlk_client.coach.review import Judged, Review
from nlk_client.i18n import tr
from nlk_client.scene.actions import Action, Answer, Choice, Command, Digit, choice_for
from nlk_client.scene.picking import Picker
from nlk_client.scene.scene import LogLine, Panel, Scene, Tone
from nlk_client.session.searcher import Searcher, SearchProgress
from nlk_client.state.game import Aids, GameState
from nlk_client.text.narration import narrate
from nlk_net.game import Move
from nlk_net.game.events import Event
from nlk_net.protocol.replies import Prompt

_LINE_PACE = 1.0  # seconds, at least, for each move of a line that is only watched


class SceneBoard:
    """A `Board`. `act` is called for each key or tap."""

    def __init__(
        self, redraw: Callable[[], None], pace: float, searcher: Searcher, aids: Aids = Aids.ALL
    ) -> None:
        self.scene = Scene(aids=aids)
        self.style, self.pace, self.searcher = self.scene.style, pace, searcher
        self.scene.keys = [choice_for(Command.QUIT)._replace(label=tr("back"))]
        self._redraw = redraw
        self._picker = Picker(self.scene)
        self._acted = trio.Event()
        self._reply: Move | int | Stop | None = None

    def act(self, action: Action | None) -> None:
        scene = self.scene
        reply: Move | int | None = None
        if action is Command.QUIT:
            self._reply = Stop()
        elif action in (Command.NEXT, Command.PREVIOUS):
            scene.step_selection(1 if action is Command.NEXT else -1)
        elif scene.prompt:
            reply = self._picker.pick(action)
        else:
            action = Answer(action.digit - 1) if isinstance(action, Digit) else action
            action = scene.chosen if action is Command.PRESS else action
            reply = (
                action.number if isinstance(action, Answer) and scene.number_of(action) else None
            )
        if reply is not None:
            self._reply = reply
            self._picker.close()
        if self._reply is not None:
            self._acted.set()
        self._redraw()

    def say(self, text: str) -> None:
        self.scene.log.append(LogLine(text, Tone.NOTICE))
        self._redraw()

    def tell_progress(self, progress: SearchProgress) -> None:
        if isinstance(self._reply, Stop):
            raise self._reply
        self.scene.call = str(progress)
        self._redraw()

    def set_up(self, game: GameState) -> None:
        scene = self.scene
        scene.game, scene.panel, scene.call, scene.latest, scene.waiting = game, None, "", [], None
        scene.log.clear()

    async def show(self, events: Sequence[Event]) -> None:
        scene = self.scene
        assert scene.game
        scene.log.extend(LogLine(narrate(event, scene.game, self.style)) for event in events)
        scene.latest, scene.waiting = list(events), None
        with trio.move_on_after(self.pace):
            await self._wait()

    async def ask_move(self, prompt: Prompt) -> Move:
        self._picker.open(prompt)
        self.scene.waiting = prompt.view.seat
        return str(await self._wait())

    async def ask(self, question: str, answers: Sequence[str]) -> int:
        scene = self.scene
        scene.call, scene.selected = question, 0
        scene.choices = [Choice(Answer(n), label, str(n + 1)) for n, label in enumerate(answers)]
        return int(await self._wait())

    async def _wait(self) -> Move | int:
        self._redraw()
        await self._acted.wait()
        reply, self._reply, self._acted = self._reply, None, trio.Event()
        assert reply is not None
        self._picker.close()
        self.scene.call = ""
        if isinstance(reply, Stop):
            raise reply
        return reply


async def show_review(
    board: SceneBoard, game: GameState, *, remember: bool, seed: str = ""
) -> None:
    """An overview, and then a page for each mistake. Raises `Stop`."""
    board.set_up(game)
    try:
        review = await Review.of(game, board.searcher, board.tell_progress, seed=seed)
    except ValueError:
        await board.ask(tr("This game does not follow rules that this nlk knows."), [tr("Close")])
        return
    warnings: list[str] = []
    if remember:
        review.remember(warnings.append)
    pages: list[Judged | None] = [None, *review.mistakes]
    place, news = 0, "".join(warnings)
    while True:
        mistake = pages[place]
        step = mistake.step if mistake else review.phase_two
        _draw_page(board, review, mistake, step, news)
        answers = _answers(mistake, more=place + 1 < len(pages))
        choice, news = list(answers)[await board.ask("", list(answers.values()))], ""
        if choice == "close":
            return
        place += {"next": 1, "back": -1}.get(choice, 0)
        with suppress(Stop):  # back to the page
            if choice == "play":
                result = await play_on(board, review.replay.until(step), review.seat, review.levels)
                await board.ask(result, [tr("Back to the review")])
            elif choice == "line" and mistake:
                await _show_line(board, review, mistake)


def _draw_page(
    board: SceneBoard, review: Review, mistake: Judged | None, step: int, news: str
) -> None:
    replay = review.replay.until(step)
    board.set_up(GameState.of(replay, review.seat))
    lines = (
        review_text.mistake_text(review, mistake, board.style)
        if mistake
        else review_text.overview(review)
    )
    board.scene.waiting = replay.game.to_move
    board.scene.panel = Panel(review_text.chart(review, mistake), [*lines, *filter(None, [news])])


def _answers(mistake: Judged | None, *, more: bool) -> dict[str, str]:
    if mistake is None:
        first = {"next": tr("Show the mistakes")} if more else {}
        return first | {"play": tr("Play phase two again"), "close": tr("Close")}
    answers = {"next": tr("Next")} if more else {}
    answers |= {"play": tr("Play on")}
    if len(mistake.moves[mistake.best].line) > 1:
        answers |= {"line": tr("Watch the line")}
    return answers | {"back": tr("Back"), "close": tr("Close")}


async def _show_line(board: SceneBoard, review: Review, mistake: Judged) -> None:
    practice, pace = Practice(board, review.replay.until(mistake.step), review.seat), board.pace
    board.pace = pace and max(pace, _LINE_PACE)
    try:
        for move in mistake.moves[mistake.best].line:
            await practice.play(move)
    finally:
        board.pace = pace
    await board.ask(tr("The line ends here."), [tr("Back to the review")])

"""The coach in lines."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

import trio

from nlk_client.coach import review_text
from nlk_client.coach.board import Stop, play_on
from nlk_client.coach.review import Review
from nlk_client.i18n import tr
from nlk_client.line import commands
from nlk_client.line.board import board, menu, told
from nlk_client.line.commands import BadInput
from nlk_client.line.console import Console, Line
from nlk_client.session.hints import suggestion
from nlk_client.session.searcher import Searcher, SearchProgress
from nlk_client.state.game import Aids, GameState
from nlk_client.text import chart
from nlk_client.text.decisions import describe
from nlk_client.text.style import WIDTH, Style, flow, wrap
from nlk_net.game import Move
from nlk_net.game.events import Event
from nlk_net.protocol.replies import Prompt

T = TypeVar("T")


class LineBoard:
    """A `Board`, which is also the console's question while it waits for a line."""

    def __init__(
        self,
        console: Console,
        pace: float,
        searcher: Searcher,
        read: Callable[[], Awaitable[Line | None]] | None = None,
    ) -> None:
        self.style = console.style
        self.searcher = searcher
        self._console, self._pace, self._read = console, pace, read or console.read

    def say(self, text: str) -> None:
        self._console.show(*wrap(text, WIDTH))

    def tell_progress(self, progress: SearchProgress) -> None:
        """In the prompt's place, so only at a terminal."""
        self._console.status(progress)

    def set_up(self, game: GameState) -> None:
        self._game = game
        self._console.show("")

    async def show(self, events: Sequence[Event]) -> None:
        for event in events:
            self._console.show(*told(event, self._game, self.style))
        await trio.sleep(self._pace)

    async def ask_move(self, prompt: Prompt) -> Move:
        game, usual = self._game, suggestion(prompt)
        self._console.show(
            "", *board(game, self.style, Aids.ALL), *menu(prompt.legal, game, self.style)
        )
        return await self._ask(
            tr("Your move (Enter: {move})", move=describe(usual, game, self.style)),
            lambda text: commands.move(text, prompt, game.names, self.style) if text else usual,
        )

    async def ask(self, question: str, answers: Sequence[str]) -> int:
        numbered = (f"{n}) {answer}" for n, answer in enumerate(answers, 1))
        self._console.show(question, *flow("  ", numbered, "   "))
        return await self._ask(
            tr("Your answer (Enter: {answer})", answer=answers[0]),
            lambda text: _number(text, answers),
        )

    async def _ask(self, prompt: str, understand: Callable[[str], T]) -> T:
        while True:
            self._console.ask(self, prompt)
            line = await self._read()
            self._console.ask(None)
            if line is None or commands.read_command(line.text) == ("quit", ""):
                raise Stop
            try:
                return understand(line.text.strip())
            except BadInput as error:
                self._console.show(str(error))


def _number(text: str, answers: Sequence[str]) -> int:
    numbers = [str(n) for n in range(1, len(answers) + 1)]
    if not text or text in numbers:
        return int(text or 1) - 1
    starting = [
        n for n, answer in enumerate(answers) if answer.casefold().startswith(text.casefold())
    ]
    if len(starting) != 1:
        raise BadInput(tr("Type a number from 1 to {n}.", n=len(answers)))
    return starting[0]


def report(review: Review, style: Style) -> Iterator[str]:
    values, marks, _ = review_text.chart(review)
    yield tr("Your chance of losing") + ":"
    yield from chart.bars(values, WIDTH, 6, style)
    yield chart.markers({place: f"^{n}" for n, place in enumerate(marks, 1)}, len(values), WIDTH)
    yield from (line for text in review_text.overview(review) for line in wrap(text, WIDTH))
    for mistake in review.mistakes:
        yield ""
        yield from board(
            GameState.of(review.replay.until(mistake.step), review.seat), style, Aids.ALL
        )
        for text in review_text.mistake_text(review, mistake, style):
            yield from wrap(text, WIDTH)


async def offer_to_play_on(coach: LineBoard, review: Review) -> None:
    """Raises `Stop`."""
    numbered = enumerate(review.mistakes, 1)
    starts = {tr("Mistake {n}", n=n): mistake.step for n, mistake in numbered}
    starts[tr("Phase two")] = review.phase_two
    while chosen := await coach.ask(tr("Play on from where?"), [tr("Close"), *starts]):
        replay = review.replay.until(list(starts.values())[chosen - 1])
        with suppress(Stop):
            coach.say(await play_on(coach, replay, review.seat, review.levels))

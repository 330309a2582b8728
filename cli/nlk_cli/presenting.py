"""Choosing between the two terminal clients, and running the chosen one.

Textual and prompt_toolkit are slow to import, so each is imported only once it has been chosen.
"""

import os
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TypeAlias

from nlk_cli.output import output_encoding, output_style, show_lines
from nlk_cli.running import run, run_client, until_interrupted
from nlk_client.coach.board import Stop
from nlk_client.connection.client import Client
from nlk_client.i18n import current_translator, tr
from nlk_client.line.client import LineClient
from nlk_client.line.coach import LineCoach
from nlk_client.line.console import Console, StreamConsole
from nlk_client.model.coaching import CoachBoard
from nlk_client.session.config import NO_REACH, Preferences, Reach, SessionConfig
from nlk_client.session.searcher import ThreadSearcher
from nlk_client.session.session import Session, open_session
from nlk_client.state.client import Verdict
from nlk_client.text.narration import narrate, shuffle_report
from nlk_client.text.standings import table_standings

CoachWork: TypeAlias = Callable[[CoachBoard], Awaitable[None]]


def full_screen_possible() -> bool:
    """Return whether all three streams are a real terminal, and one that shows any character."""
    streams = (sys.stdin, sys.stdout, sys.stderr)
    return (
        all(stream and stream.isatty() for stream in streams)
        and output_encoding().lower().replace("-", "") == "utf8"
        and os.environ.get("TERM") != "dumb"
    )


class Presentation:
    """A person's session in this terminal: on the full screen if it can be, or else in lines."""

    def __init__(self, preferences: Preferences, config: SessionConfig, *, plain: bool) -> None:
        self._preferences = preferences
        self._config = config
        self._full_screen = not plain and full_screen_possible()

    def run(self, main: Callable[[str | None], Awaitable[None]], password: str | None) -> None:
        """Run `main`, which must connect with the password that it is given, and call `play`."""
        if self._full_screen:
            from nlk_client.screen.trio_guest import run_as_guest

            run_client(main, password, run_as_guest)
        else:
            run_client(main, password)

    async def play(
        self,
        client: Client,
        reach: Reach = NO_REACH,
        on_session: Callable[[Session], None] = lambda _session: None,
    ) -> None:
        """Play until the session ends. However it ends, the standings are left in the terminal."""
        config = replace(self._config, reach=reach)
        async with open_session(
            client, self._preferences, config, ThreadSearcher(), current_translator()
        ) as session:
            on_session(session)
            try:
                if self._full_screen:
                    await _play_on_screen(session)
                else:
                    with _open_console() as console:
                        await until_interrupted(LineClient(session, console).run)
            finally:
                table = session.state.table
                if table and table.standings:
                    show_lines(table_standings(table, output_style()))
            if _can_take_seat_back(session):
                advice = tr(
                    "A bot plays your seat. Join again before the game ends to take it back."
                )
                show_lines([advice])


def _can_take_seat_back(session: Session) -> bool:
    """Return whether the player has left, while holding cards, a game that goes on."""
    game, config = session.state.game, session.config
    if config.alone or config.hosting or game is None or game.seat is None:
        return False
    return not game.ended and game.seat not in game.out


def coach_on_screen(work: CoachWork, pace: float) -> str:
    """Run the coach on the full screen, and return the last thing that it told the player."""
    from nlk_client.screen.coach import CoachApp
    from nlk_client.screen.trio_guest import run_as_guest, show_while

    last_words = ""

    async def main() -> None:
        nonlocal last_words
        app = CoachApp(pace, ThreadSearcher())
        await show_while(app, lambda: work(app.board))
        if notices := app.board.scene.notices.kept():
            last_words = notices[-1].line(app.board.style).text

    with suppress(Stop):
        run(lambda: until_interrupted(main), run_as_guest)
    return last_words


def coach_in_lines(work: CoachWork, pace: float) -> None:
    with suppress(Stop), _open_console() as console:
        coach = LineCoach(console, pace, ThreadSearcher())
        run(lambda: until_interrupted(lambda: coach.run(work)))


@contextmanager
def _open_console() -> Iterator[Console]:
    interactive = sys.stdin is not None and sys.stdin.isatty()
    if interactive and sys.stdout.isatty():
        from nlk_client.line.terminal import open_terminal

        with open_terminal(output_style()) as console:
            yield console
    else:
        yield StreamConsole(output_style(), interactive=interactive)


async def _play_on_screen(session: Session) -> None:
    from nlk_client.screen.app import GameApp
    from nlk_client.screen.trio_guest import show_while

    app = GameApp(session)
    await until_interrupted(lambda: show_while(app, app.model.run))
    # The screen is gone, so the last result is left in the terminal.
    game, verdict = session.state.game, session.state.verdict
    if game and game.ended and verdict:
        show_lines([narrate(game.ended, game, output_style())])
        if session.finished or verdict is not Verdict.FAIR:
            show_lines([shuffle_report(verdict)])
    if session.client.guest_notice:
        show_lines([str(session.client.guest_notice)])
    if session.recorder and session.recorder.failure:
        show_lines([str(session.recorder.failure)])

"""Choosing between the two clients, and running the chosen one."""

import os
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import click

from nlk_cli.running import run, run_client, until_interrupted
from nlk_client.coach.board import Stop
from nlk_client.connection.client import Client
from nlk_client.i18n import current_translator
from nlk_client.line.client import LineClient
from nlk_client.line.coaching import LineBoard
from nlk_client.line.console import Console, StreamConsole
from nlk_client.scene.coaching import SceneBoard
from nlk_client.scene.scene import Scene
from nlk_client.session.searcher import ThreadSearcher
from nlk_client.session.session import Preferences, Session, open_session
from nlk_client.state.client import Verdict
from nlk_client.text.narration import narrate, shuffle_report
from nlk_client.text.standings import table_standings
from nlk_client.text.style import Style


def full_screen_possible() -> bool:
    """It needs a real terminal on all three streams, and one that shows any character."""
    streams = (sys.stdin, sys.stdout, sys.stderr)
    return (
        all(stream and stream.isatty() for stream in streams)
        and sys.stdout.encoding.lower().replace("-", "") == "utf8"
        and os.environ.get("TERM") != "dumb"
    )


class Presentation:
    def __init__(self, preferences: Preferences, *, plain: bool) -> None:
        self._preferences = preferences
        self._full_screen = not plain and full_screen_possible()
        self.finished = False

    def run(self, main: Callable[[str | None], Awaitable[None]], password: str | None) -> None:
        """`main` connects, and then calls `play`."""
        if self._full_screen:
            from nlk_client.screen.trio_guest import run_as_guest  # Textual is slow to import

            run_client(main, password, run_as_guest)
        else:
            run_client(main, password)

    async def play(
        self, client: Client, invitation: tuple[str, ...] | None = None, web_address: str = ""
    ) -> None:
        """However it ends, the standings are left in the terminal."""
        preferences = replace(self._preferences, invitation=invitation, web_address=web_address)
        async with open_session(
            client, preferences, ThreadSearcher(), current_translator()
        ) as session:
            try:
                await (_on_screen if self._full_screen else _in_lines)(session)
            finally:
                self.finished = session.finished
                if session.state.table and not preferences.learning:
                    style = Style(sys.stdout.encoding)
                    for line in table_standings(session.state.table, style):
                        click.echo(style.text(line))


@contextmanager
def open_console() -> Iterator[Console]:
    style, interactive = Style(sys.stdout.encoding), bool(sys.stdin) and sys.stdin.isatty()
    if interactive and sys.stdout.isatty():
        from nlk_client.line.terminal import open_terminal  # slow to import

        with open_terminal(style) as console:
            yield console
    else:
        yield StreamConsole(style, interactive=interactive)


def coach_on_screen(work: Callable[[SceneBoard], Awaitable[None]], pace: float) -> Scene:
    """Returns what was shown last."""
    from nlk_client.screen.coach import CoachApp
    from nlk_client.screen.trio_guest import run_as_guest, show_while

    app = CoachApp(pace, ThreadSearcher())
    with suppress(Stop):
        run(
            lambda: until_interrupted(lambda: show_while(app, lambda: work(app.board))),
            run_as_guest,
        )
    return app.board.scene


def coach_in_lines(work: Callable[[LineBoard], Awaitable[None]], pace: float) -> None:
    with suppress(Stop), open_console() as console:
        run(lambda: until_interrupted(lambda: work(LineBoard(console, pace, ThreadSearcher()))))


async def _in_lines(session: Session) -> None:
    with open_console() as console:
        await until_interrupted(LineClient(session, console).run)


async def _on_screen(session: Session) -> None:
    from nlk_client.screen.app import GameApp
    from nlk_client.screen.trio_guest import show_while

    app = GameApp(session)
    await until_interrupted(lambda: show_while(app, app.play))
    # The screen is gone, so the last result is left in the terminal.
    game, verdict, style = session.state.game, session.state.verdict, Style(sys.stdout.encoding)
    if game and game.ended and verdict:
        click.echo(style.text(narrate(game.ended, game, style)))
        if session.finished or verdict is not Verdict.FAIR:
            click.echo(shuffle_report(verdict))
    if session.unsaved:
        click.echo(style.text(session.unsaved))

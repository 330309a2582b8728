"""The player's saved games, and the one of them that a command is given."""

import gc
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from nlk_cli.output import warn
from nlk_client.coach.history import History, history_of
from nlk_client.errors import ClientError
from nlk_client.folders import games_folder
from nlk_client.i18n import tr
from nlk_client.saved_games import cannot_read, read
from nlk_net.game.record import BadRecord, Record, decode

WATCHED_PREFIX = "w"  # A watched game's number begins with it.
_NUMBER = re.compile(rf"({WATCHED_PREFIX}?)(\d{{1,9}})")
_AT_HOST = re.compile(r"(?P<game>[0-9a-f]{1,32})@(?P<host>.+)")


def read_history(name: str | None) -> History:
    # Records hold no cycles, and searching thousands of them would take a third of the time.
    gc.disable()
    try:
        return history_of(games_folder(), name)
    except ClientError as error:
        raise click.ClickException(str(error)) from None
    finally:
        gc.freeze()
        gc.enable()


def whose_games_lines(history: History) -> list[str]:
    """Return a line that says whose games are meant, if several players share the folder."""
    if not history.others:
        return []
    text = tr(
        "These are the games of {name}. With --name you get those of: {others}.",
        name=history.name,
        others=", ".join(history.others),
    )
    return [text]


@contextmanager
def reading(
    file: str | None, name: str | None, suits: Callable[[Record], bool]
) -> Iterator[Record]:
    """Yield a saved game, and turn a `BadRecord` in the block into a message.

    `file` is a path, a number in `nlk history`, `ID@HOST` for a game of a ladder, or None for the
    player's latest game that `suits`.
    """
    at_host = _AT_HOST.fullmatch(file) if file and not os.path.exists(file) else None
    if at_host:
        # It needs trio, which is slow to import.
        from nlk_cli.ladder_game import download

        # A message names only the id, since a link may hold a key.
        source, data = at_host["game"], download(at_host["game"], at_host["host"])
    else:
        path = _find(file, name, suits)
        try:
            source, data = str(path), read(path)
        except OSError as error:
            raise click.ClickException(cannot_read(path, error)) from None
    try:
        yield decode(data, tr)
    except BadRecord as error:
        raise click.ClickException(f"{source}, {error}") from None


def _find(file: str | None, name: str | None, suits: Callable[[Record], bool]) -> Path:
    numbered = _NUMBER.fullmatch(file or "")
    if file and (not numbered or Path(file).exists()):
        return Path(file)
    history = read_history(name)
    games = history.played + history.watched
    if not games:
        problem = history.problems[0] if history.problems else tr("No games yet. Try `nlk play`.")
        raise click.ClickException(problem)
    if numbered:
        games = history.watched if numbered[1] else history.played
        number = int(numbered[2])
        if not 1 <= number <= len(games):
            raise click.ClickException(tr("There is no such game. `nlk history` lists them."))
        return games[number - 1].path
    # A file that cannot be read may be the latest game, so the player must hear of it.
    for line in history.problems:
        warn(line)
    if name is None:
        for line in whose_games_lines(history):
            warn(line)
    suitable = (saved for saved in games if suits(saved.record))
    return next(suitable, games[0]).path

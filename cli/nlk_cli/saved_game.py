"""The saved game that a command is given."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import click

from nlk_client.folders import games_folder
from nlk_client.i18n import tr
from nlk_client.saved_games import newest_first, read
from nlk_net.game.record import BadRecord

_MOST_DIGITS = 9


@contextmanager
def reading(file: str | None) -> Iterator[bytes]:
    """Yield a saved game's bytes, and turn a `BadRecord` in the block into a message.

    `file` is a path, a number in `nlk history`, or None for the latest game.
    """
    path = _find(file)
    try:
        yield read(path)
    except BadRecord as error:
        raise click.ClickException(f"{path}, {error}") from None
    except OSError as error:
        problem = tr("Cannot read {file}", file=path)
        raise click.ClickException(f"{problem}: {error.strerror}.") from None


def _find(file: str | None) -> Path:
    if not file:
        return _numbered(1)
    if file.isdecimal() and len(file) <= _MOST_DIGITS and not Path(file).exists():
        return _numbered(int(file))
    return Path(file)


def _numbered(number: int) -> Path:
    """Return the file of the game that has this number in `nlk history`."""
    # Even for the number 0 one game is looked for, to tell whether there are any.
    games = islice(newest_first(games_folder()), max(number, 1))
    paths = [game.path for game in games]
    if not paths:
        raise click.ClickException(tr("No games yet. Try `nlk play`."))
    if len(paths) != number:
        raise click.ClickException(tr("There is no such game. `nlk history` lists them."))
    return paths[-1]

"""What the player's practice has come to, in `practice.json`."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec

from nlk_client.folders import data_folder, write_private
from nlk_client.i18n import tr

FORMAT = 1
_FILE = "practice.json"


class Progress(msgspec.Struct):
    version: int
    mistakes: dict[str, int] = {}  # in each reviewed game, by its fingerprint
    own_puzzles: list[str] = []  # the fingerprints of the games whose puzzle was solved
    puzzles_tried: int = 0
    puzzles_solved: int = 0
    streak: int = 0
    best_streak: int = 0
    drill_asked: int = 0
    drill_right: int = 0


def read_progress(warn: Callable[[str], None]) -> Progress | None:
    """None for a file that cannot be used, and so must not be written over."""
    path = data_folder() / _FILE
    try:
        progress = msgspec.convert(json.loads(path.read_bytes()), Progress)
        if progress.version == FORMAT:
            return progress
    except (FileNotFoundError, NotADirectoryError):
        return Progress(FORMAT)
    except (OSError, ValueError, RecursionError, msgspec.MsgspecError):
        pass
    warn(tr("{file} is damaged or from a newer nlk, so no scores are kept.", file=path))
    return None


@contextmanager
def updating_progress(warn: Callable[[str], None]) -> Iterator[Progress]:
    progress = read_progress(warn)
    yield progress or Progress(FORMAT)
    try:
        if progress:
            data_folder().mkdir(parents=True, exist_ok=True)
            write_private(data_folder() / _FILE, msgspec.json.encode(progress))
    except OSError as error:
        warn(tr("Your score could not be saved: {reason}", reason=error.strerror))

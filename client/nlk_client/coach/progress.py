"""The player's scores in puzzles, drills and reviews, which `practice.json` keeps."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Protocol

import msgspec

from nlk_client.folders import data_folder
from nlk_client.i18n import tr
from nlk_client.saved_games import fingerprint
from nlk_net.game.events import Event, Out
from nlk_net.io.files import Damaged, FileProblem, JsonFile, Missing, Unwritable

FORMAT = 1
_MAX_MIB = 64  # A reviewed game takes about 20 bytes.
_LOCK_SECONDS = 30  # Waiting is better than losing a score, even behind many clients.


class Progress(msgspec.Struct):
    version: int
    mistakes: dict[str, int] = {}  # Each reviewed game has a count, under its `_review_key`.
    own_puzzles: list[str] = []  # A game's fingerprint is added when its puzzle is solved.
    puzzles_tried: int = 0
    puzzles_solved: int = 0
    streak: int = 0
    best_streak: int = 0
    drill_asked: int = 0
    drill_right: int = 0

    def mistakes_in(self, events: Sequence[Event], seat: int) -> int | None:
        """Return the number of a seat's mistakes in a game, or None if it was not reviewed."""
        if not self.mistakes:
            return None
        mistakes = self.mistakes.get(_review_key(events, seat))
        if mistakes is None:
            return self.mistakes.get(fingerprint(events))  # Releases used this key.
        return mistakes

    def note_mistakes(self, events: Sequence[Event], seat: int, mistakes: int) -> None:
        self.mistakes[_review_key(events, seat)] = mistakes


class Scores(Protocol):
    """Where a player's `Progress` is kept. Trouble with that is only warned of."""

    async def update(
        self, change: Callable[[Progress], None], warn: Callable[[str], None]
    ) -> Progress:
        """Have the scores changed and saved, and return them."""

    async def read(self, warn: Callable[[str], None]) -> Progress: ...


class ScoresInFile:
    async def update(
        self, change: Callable[[Progress], None], warn: Callable[[str], None]
    ) -> Progress:
        with updating_progress(warn) as progress:
            change(progress)
        return progress

    async def read(self, warn: Callable[[str], None]) -> Progress:
        return read_progress(warn) or Progress(FORMAT)


def _review_key(events: Sequence[Event], seat: int) -> str:
    """Return a key for one seat's play, which stays the same when its record is completed."""
    own_out = Out(seat)
    if own_out in events:
        events = events[: events.index(own_out)]
    return f"{fingerprint(events)}-{seat}"


def read_progress(warn: Callable[[str], None]) -> Progress | None:
    """Return the saved scores. If their file cannot be used, warn and return None."""
    try:
        return _file().read()
    except Missing:
        return Progress(FORMAT)
    except Damaged as problem:
        text = tr(
            "{problem} Mend it, or your next score starts a new file.", problem=problem.describe(tr)
        )
        warn(text)
    except FileProblem as problem:
        warn(tr("{problem} No scores are kept.", problem=problem.describe(tr)))
    return None


@contextmanager
def updating_progress(warn: Callable[[str], None]) -> Iterator[Progress]:
    """Yield the scores for the block to change, and then save them.

    Other clients wait for the block to end, so it must be short. A damaged file is moved aside,
    and one that is newer or cannot be read is left alone. The block then gets blank scores.
    """
    file = _file()
    with ExitStack() as lock:
        failure = None
        try:
            lock.enter_context(file.locked(_LOCK_SECONDS))
            _move_aside_if_damaged(file, warn)
        except FileProblem as problem:
            failure = problem
        progress = read_progress(warn)
        yield progress or Progress(FORMAT)
        if progress is None:
            return
        if failure is None:
            try:
                file.write(progress, durable=True)
            except FileProblem as problem:
                failure = problem
        if failure:
            warn(tr("Your score could not be saved: {reason}", reason=failure.describe(tr)))


def _move_aside_if_damaged(file: JsonFile[Progress], warn: Callable[[str], None]) -> None:
    """Move the file aside if it is damaged. Raises `Unwritable`."""
    try:
        file.read()
    except Damaged as problem:
        copy = _free_path_beside(file.path)
        try:
            file.path.rename(copy)
        except OSError as error:
            raise Unwritable(file.path, str(error.strerror)) from error
        text = tr(
            "{problem} It is kept as {file}, and your scores start afresh.",
            problem=problem.describe(tr),
            file=copy.name,
        )
        warn(text)
    except FileProblem:
        pass  # The read that follows reports it.


def _free_path_beside(path: Path) -> Path:
    paths = (path.with_stem(f"{path.stem}-damaged-{number}") for number in count(1))
    return next(each for each in paths if not each.exists())


def _file() -> JsonFile[Progress]:
    return JsonFile(data_folder() / "practice.json", Progress, FORMAT, max_mib=_MAX_MIB)

"""The player's scores in puzzles, drills and reviews, which `practice.json` keeps."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import msgspec

from nlk_client.folders import data_folder
from nlk_client.i18n import tr
from nlk_net.io.files import FileProblem, JsonFile, Missing

FORMAT = 1
_MAX_MIB = 64  # A reviewed game takes about 20 bytes.


class Progress(msgspec.Struct):
    version: int
    mistakes: dict[str, int] = {}  # The number in each reviewed game, by the game's fingerprint.
    own_puzzles: list[str] = []  # The fingerprints of the games whose puzzle was solved.
    puzzles_tried: int = 0
    puzzles_solved: int = 0
    streak: int = 0
    best_streak: int = 0
    drill_asked: int = 0
    drill_right: int = 0


def read_progress(warn: Callable[[str], None]) -> Progress | None:
    """Return the saved scores. If their file cannot be used, warn and return None."""
    try:
        return _file().read()
    except Missing:
        return Progress(FORMAT)
    except FileProblem as problem:
        warn(tr("{problem} No scores are kept.", problem=problem.describe(tr)))
        return None


@contextmanager
def updating_progress(warn: Callable[[str], None]) -> Iterator[Progress]:
    """Yield the scores for the block to change, and then save them.

    Other clients wait for the block to end, so it must be short. A file that cannot be read is
    never written over, and the block then gets blank scores.
    """
    file = _file()
    with ExitStack() as lock:
        failure = None
        try:
            lock.enter_context(file.locked())
        except FileProblem as problem:
            failure = problem
        progress = read_progress(warn)
        yield progress or Progress(FORMAT)
        if progress is None:
            return
        if failure is None:
            try:
                file.write(progress)
            except FileProblem as problem:
                failure = problem
        if failure:
            warn(tr("Your score could not be saved: {reason}", reason=failure.describe(tr)))


def _file() -> JsonFile[Progress]:
    return JsonFile(data_folder() / "practice.json", Progress, FORMAT, max_mib=_MAX_MIB)

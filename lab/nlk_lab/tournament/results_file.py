"""`results.jsonl`: a header, and then a line for each finished batch."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import filelock
import msgspec

from nlk_lab.runner.results import RunError
from nlk_lab.runner.run import ForfeitRecord

FORMAT = "nlk-tournament"
VERSION = 1
NAME = "results.jsonl"
_ELSEWHERE = "Give --out another folder to start a new tournament."


class _Stamp(msgspec.Struct):
    format: str
    version: int


class Header(_Stamp):
    """All that the games depend on."""

    seed: str
    games: int
    players: int
    rules: dict[str, str | bool]
    move_seconds: float | None
    entrants: dict[str, str]  # each name's fingerprint


class Game(msgspec.Struct, array_like=True, omit_defaults=True):
    number: int
    seating: tuple[int, ...]  # empty if the game was skipped
    loser: int | None = None
    forfeit: ForfeitRecord | None = None
    final: bool = False  # the forfeit is of a bot that cannot be loaded


class ResultsFile:
    """Made by `open_results`."""

    def __init__(self, file: BinaryIO, path: Path) -> None:
        self._file, self._path = file, path
        self.header: Header | None = None
        self.games: dict[int, Game] = {}  # by number
        file.seek(0)
        for number, line in enumerate(file, 1):
            if not line.endswith(b"\n"):  # a write that was cut short
                if self.header is None and not line.startswith(b'{"format":"nlk-'[: len(line)]):
                    raise RunError(f"{path} is no tournament's. {_ELSEWHERE}")
                file.truncate(file.tell() - len(line))
            elif line.strip():
                self._read(number, line)

    def begin(self, header: Header) -> None:
        """Raises `RunError` if the file is of another tournament."""
        if not self.header:
            self.header = header
            self._write(header)
        for field in Header.__struct_fields__:
            was, now = getattr(self.header, field), getattr(header, field)
            if field == "entrants" and list(was.items()) != list(now.items()):
                changed = sorted(name for name in was | now if was.get(name) != now.get(name))
                problem = f"The entrants have changed since {self._path} was begun"
                raise RunError(f"{problem}: {', '.join(changed) or 'their order'}. {_ELSEWHERE}")
            if was != now:
                problem = f"{self._path} was begun with {field} = {was}, not {now}."
                raise RunError(f"{problem} Run the same command to resume it. {_ELSEWHERE}")

    def append(self, games: list[Game]) -> None:
        self._write(games)
        self.games.update((game.number, game) for game in games)

    def _read(self, number: int, line: bytes) -> None:
        try:
            if self.header:
                games, bots = msgspec.json.decode(line, type=list[Game]), len(self.header.entrants)
                if not all(_is_sound(game, bots, self.header.players) for game in games):
                    raise msgspec.ValidationError("it names a bot that is not there")
                self.games.update((game.number, game) for game in games)
            elif (stamp := msgspec.json.decode(line, type=_Stamp)) == _Stamp(FORMAT, VERSION):
                self.header = msgspec.json.decode(line, type=Header)
            else:
                cause = "from a newer nlk" if stamp.format == FORMAT else "no tournament's"
                raise RunError(f"{self._path} is {cause}. {_ELSEWHERE}")
        except (msgspec.MsgspecError, UnicodeDecodeError) as error:
            advice = "Delete that line to play its games again." if self.header else _ELSEWHERE
            raise RunError(f"{self._path} is damaged at line {number}: {error}. {advice}") from None

    def _write(self, line: Header | list[Game]) -> None:
        self._file.write(msgspec.json.encode(line) + b"\n")
        self._file.flush()
        os.fsync(self._file.fileno())


def _is_sound(game: Game, bots: int, seats: int) -> bool:
    known = all(0 <= bot < bots + seats for bot in game.seating)
    return known and game.loser in (None, *game.seating)


@contextmanager
def open_results(folder: Path) -> Iterator[ResultsFile]:
    """Raises `RunError` and `OSError`."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with filelock.FileLock(folder / ".lock", timeout=0), (folder / NAME).open("a+b") as file:
            yield ResultsFile(file, folder / NAME)
    except filelock.Timeout:
        raise RunError(f"Another tournament is running in {folder}.") from None

"""`results.jsonl`, from which a tournament resumes.

The first line is a header with all that the games depend on. Each further line holds the games of
one finished batch, or says that a stage begins, or lists the entrants after a change.

Games name a bot by a number, which stands for a name with one fingerprint. The header's entrants
come first, then one number for each seat's filler, and then each later one as it appears.

Lines are only appended, so a kill can damage only the last one, which then
lacks its line break and is cut off when the file is next opened.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import filelock
import msgspec

from nlk_lab.runner.results import ForfeitRecord, RunError
from nlk_net.game.rules import STANDARD
from nlk_net.text import decode_text

FORMAT = "nlk-tournament"
VERSION = 2
NAME = "results.jsonl"
_HEADER_START = b'{"format":"nlk-'
_USE_ANOTHER_FOLDER = "Give --out another folder to start a new tournament."


class _Stamp(msgspec.Struct):
    format: str
    version: int


class Header(_Stamp):
    seed: str
    games: int  # The first run has asked for so many.
    players: int
    rules: dict[str, str | bool]
    move_seconds: float | None  # None means no limit.
    entrants: dict[str, str]  # Each name is kept with its entry's fingerprint.
    house_search: bool = True


class Stage(msgspec.Struct, tag="stage"):
    """The games with these numbers are to be played among these bots."""

    start: int
    stop: int
    bots: list[int]


class Roster(msgspec.Struct, tag="entrants"):
    entrants: dict[str, str]


class StoredGame(msgspec.Struct, array_like=True, omit_defaults=True):
    number: int
    seating: tuple[int, ...]  # It is empty if the game was skipped.
    loser: int | None = None
    forfeit: ForfeitRecord | None = None
    final: bool = False  # The bot that forfeited cannot play at all.


class ResultsFile:
    """The open file and the games in it. `open_results` makes one."""

    def __init__(self, file: BinaryIO, path: Path) -> None:
        self.path = path
        self.header: Header | None = None
        self.games: dict[int, StoredGame] = {}  # The key is the game's number.
        self.stage: Stage | None = None  # It is the latest.
        self.roster: dict[str, str] = {}  # The latest run had these entrants.
        self.numbers: dict[tuple[str, str], int] = {}  # A key is a name and a fingerprint.
        self.always_there: set[int] = set()  # These bots have been in every run.
        self._file = file
        file.seek(0)
        for number, line in enumerate(file, 1):
            if not line.endswith(b"\n"):
                self._cut_off(line)
            elif line.strip():
                self._read_line(number, line)

    @property
    def fillers(self) -> range:
        assert self.header
        return range(len(self.header.entrants), len(self.header.entrants) + self.header.players)

    @property
    def bots(self) -> int:
        """Return how many numbers are in use."""
        return len(self.numbers) + len(self.fillers)

    def begin(self, header: Header) -> None:
        """Write the header of a new file. Raises `RunError` if the file has a different one."""
        if self.header is None:
            self._take_header(header)
            self._write_line(header)
            return
        stored = msgspec.structs.asdict(self.header)
        # A house rule that was added since the file was begun had its standard value there.
        stored["rules"] = STANDARD.options() | self.header.rules
        for setting, wanted in msgspec.structs.asdict(header).items():
            if setting not in ("entrants", "games", "version") and stored[setting] != wanted:
                raise RunError(
                    f"{self.path} was begun with {setting} = {stored[setting]}, not {wanted}. "
                    f"Run the same command to resume it. {_USE_ANOTHER_FOLDER}"
                )

    def append(self, games: list[StoredGame]) -> None:
        self._write_line(games)
        self._keep(games)

    def begin_stage(self, stage: Stage) -> None:
        self._write_line(stage)
        self.stage = stage

    def enrol(self, roster: dict[str, str]) -> None:
        if roster != self.roster:
            self._write_line(Roster(roster))
            self._take_roster(roster)

    def _take_header(self, header: Header) -> None:
        self.header = header
        self.roster = header.entrants
        self.numbers = {entrant: number for number, entrant in enumerate(header.entrants.items())}
        self.always_there = set(self.numbers.values())

    def _take_roster(self, roster: dict[str, str]) -> None:
        self.roster = roster
        for entrant in roster.items():
            self.numbers.setdefault(entrant, self.bots)
        self.always_there &= {self.numbers[entrant] for entrant in roster.items()}

    def _cut_off(self, unfinished_line: bytes) -> None:
        """Remove what an interrupted write left, unless the file is somebody else's."""
        if b"\r" in unfinished_line:  # nlk never writes one, so these may be many sound lines.
            raise RunError(f"{self.path} has CR line endings. Save it with LF or CRLF.")
        could_be_header = _HEADER_START.startswith(unfinished_line[: len(_HEADER_START)])
        if self.header is None and not could_be_header:
            raise RunError(f"{self.path} is no tournament's. {_USE_ANOTHER_FOLDER}")
        self._file.truncate(self._file.tell() - len(unfinished_line))

    def _read_line(self, number: int, line: bytes) -> None:
        try:
            text = decode_text(line, utf8_only=True)
            if self.header is None:
                self._take_header(self._decode_header(text))
                return
            content = _decode_line(text)
            if isinstance(content, Stage):
                self.stage = content
            elif isinstance(content, Roster):
                self._take_roster(content.entrants)
            else:
                _check_games(content, range(self.bots), self.header.players)
                self._keep(content)
        except (msgspec.MsgspecError, UnicodeDecodeError) as error:
            advice = "Delete that line to play its games again."
            if self.header is None:
                advice = _USE_ANOTHER_FOLDER
            raise RunError(f"{self.path} is damaged at line {number}: {error}. {advice}") from None

    def _decode_header(self, text: str) -> Header:
        stamp = msgspec.json.decode(text, type=_Stamp)
        if stamp.format != FORMAT:
            raise RunError(f"{self.path} is no tournament's. {_USE_ANOTHER_FOLDER}")
        if stamp.version > VERSION:
            raise RunError(f"{self.path} is from a newer nlk. {_USE_ANOTHER_FOLDER}")
        return msgspec.json.decode(text, type=Header)

    def _keep(self, games: list[StoredGame]) -> None:
        for game in games:
            self.games[game.number] = game

    def _write_line(self, content: Header | Stage | Roster | list[StoredGame]) -> None:
        self._file.write(msgspec.json.encode(content) + b"\n")
        self._file.flush()
        os.fsync(self._file.fileno())


_decode_line = msgspec.json.Decoder(Stage | Roster | list[StoredGame]).decode


def _check_games(games: list[StoredGame], known_bots: range, seats: int) -> None:
    for game in games:
        all_known = all(bot in known_bots for bot in game.seating)
        if not all_known or game.loser not in (None, *game.seating):
            raise msgspec.ValidationError("it names a bot that is not there")
        if len(game.seating) not in (0, seats):
            raise msgspec.ValidationError("it has the wrong number of seats")
        if game.forfeit and game.forfeit.bot != game.loser:
            raise msgspec.ValidationError("the bot that forfeits is not the loser")


@contextmanager
def open_results(folder: Path) -> Iterator[ResultsFile]:
    """Open or make the file, and keep other tournaments out. Raises `RunError` and `OSError`."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / NAME
    try:
        with filelock.FileLock(folder / ".lock", timeout=0), path.open("a+b") as file:
            yield ResultsFile(file, path)
    except filelock.Timeout:
        raise RunError(f"Another tournament is running in {folder}.") from None

"""Reading the entrants from a folder or a TOML file."""

import os
import tomllib
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import msgspec

from nlk_lab.bots.loading import BadBot, prepare_level, read_bot
from nlk_lab.processes import CannotRun
from nlk_lab.runner.plan import Entrant, split_command
from nlk_lab.runner.results import RunError
from nlk_net.bots.levels import LEVEL_NAMES
from nlk_net.game.cards import MIN_PLAYERS
from nlk_net.game.shuffle import digest
from nlk_net.text import harmless

MAX_ENTRANTS = 200
MAX_NAME = 100
_MAX_TOML_BYTES = 1 << 20
_FORM = (
    "Each bot is an [[entrant]] with a name, one of file, command or level, and perhaps a folder."
)


class Entry(NamedTuple):
    name: str
    entrant: Entrant
    problem: str = ""  # why it cannot play

    @property
    def fingerprint(self) -> str:
        """Of what it runs."""
        entrant = self.entrant
        return digest(
            ascii(
                entrant.file.code
                if entrant.file
                else entrant.command or self.problem or entrant.source
            )
        )[:16]


class _Listed(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    file: str = ""
    command: str | list[str] = ""
    level: str = ""
    folder: str = ""


class _List(msgspec.Struct, forbid_unknown_fields=True):
    entrant: list[_Listed] = []


def read_entries(path: Path) -> list[Entry]:
    """Raises `RunError` and `OSError`."""
    root, listed = (path, _in_folder(path)) if path.is_dir() else (path.parent, _in_toml(path))
    names = Counter(harmless(each.name).strip() for each in listed)
    if not MIN_PLAYERS <= len(listed) <= MAX_ENTRANTS:
        form = "Each NAME.py or NAME/bot.py is one." if path.is_dir() else _FORM
        limits = f"{MIN_PLAYERS} to {MAX_ENTRANTS}"
        raise RunError(f"A tournament has {limits} entrants, and {path} has {len(listed)}. {form}")
    for name, times in names.items():
        if times > 1:
            raise RunError(f"{times} entrants are called {name[:MAX_NAME]!r}. Rename one.")
        if not 0 < len(name) <= MAX_NAME:
            raise RunError(f"A name has 1 to {MAX_NAME} characters, unlike {name[:MAX_NAME]!r}.")
    return [_entry(name, each, root) for name, each in zip(names, listed, strict=True)]


def _in_folder(folder: Path) -> list[_Listed]:
    listed = []
    for path in sorted(folder.glob("[!._]*"), key=lambda path: path.name):
        if os.path.isfile(path / "bot.py"):
            listed.append(_Listed(path.name, file="bot.py", folder=path.name))
        elif path.suffix.lower() == ".py" and not path.is_dir():
            listed.append(_Listed(path.stem, file=path.name))
    return listed


def _in_toml(path: Path) -> list[_Listed]:
    with path.open("rb") as file:
        if len(data := file.read(_MAX_TOML_BYTES + 1)) > _MAX_TOML_BYTES:
            raise RunError(f"{path} is over 1 MiB, so it is no list of entrants.")
    try:
        listed = msgspec.convert(tomllib.loads(data.decode("utf-8-sig")), _List).entrant
    except UnicodeDecodeError:
        raise RunError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        quotes = "Use straight quotes, and 'single' ones around a backslash."
        raise RunError(f"{path} is not valid TOML: {error}. {quotes}") from None
    except msgspec.ValidationError as error:
        raise RunError(f"{path}: {error}. {_FORM}") from None
    for each in listed:
        if sum(map(bool, (each.file, each.command, each.level))) > 1:
            raise RunError(f"{path}, at {each.name[:MAX_NAME]!r}: {_FORM}")
    return listed


def _entry(name: str, listed: _Listed, root: Path) -> Entry:
    try:
        return Entry(name, _entrant(listed, root))
    except (BadBot, CannotRun) as error:
        return Entry(name, Entrant(name), f"could not be loaded: {error}")


def _entrant(listed: _Listed, root: Path) -> Entrant:
    if any(harmless(text) != text for text in (listed.folder, listed.file)):
        raise BadBot("Its path has a control character. In TOML, put 'single' quotes around it.")
    # Either slash does, so that one list serves on every system.
    folder = root / listed.folder.replace("\\", "/")
    if level := listed.level.lower():
        if level not in LEVEL_NAMES:
            raise BadBot(f"The levels are {', '.join(LEVEL_NAMES)}.")
        prepare_level(level)
        return Entrant(level)
    if not os.path.isdir(folder):
        raise BadBot(f"There is no folder {folder}.")
    if command := listed.command:
        words = split_command(command) if isinstance(command, str) else tuple(command)
        return Entrant(listed.name, command=words or ("",), folder=str(folder.resolve()))
    file = read_bot(str(folder / (listed.file.replace("\\", "/") or "bot.py")))
    home = folder.resolve() if listed.folder else Path(file.path).parent
    return Entrant(file.source, file, folder=str(home))

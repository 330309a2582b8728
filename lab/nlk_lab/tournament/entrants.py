"""Reading a tournament's entrants from a folder or a TOML file.

A mistake in the list stops the tournament. A mistake in one bot, such as a missing file, only
disqualifies that bot.
"""

import os
import re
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
from nlk_net.io.files import FileProblem, TooLarge, read_bytes
from nlk_net.text import decode_text, harmless

MAX_ENTRANTS = 200
MAX_NAME = 100
_MAX_TOML_MIB = 1
_MAX_QUOTED_LINE = 80
_FOLDER_FORM = "Each NAME.py or NAME/bot.py is one."
_TOML_FORM = (
    "Each bot is an [[entrant]] with a name, one of file, command or level, and perhaps a folder."
)


class Entry(NamedTuple):
    name: str
    entrant: Entrant
    problem: str = ""  # An entrant that cannot play has the reason here.

    @property
    def fingerprint(self) -> str:
        """Return a hash of what it runs. `results.jsonl` stores it, so it must never change."""
        content: object
        if self.entrant.file:
            content = self.entrant.file.code
        elif self.entrant.command:
            content = self.entrant.command
        elif self.problem:
            content = self.problem
        else:
            content = self.entrant.source
        return digest(ascii(content))[:16]


class _Listing(msgspec.Struct, forbid_unknown_fields=True):
    """One `[[entrant]]` of the TOML file."""

    name: str
    file: str = ""
    command: str | list[str] = ""
    level: str = ""
    folder: str = ""


class _TomlFile(msgspec.Struct, forbid_unknown_fields=True):
    entrant: list[_Listing] = []


def read_entries(path: Path) -> list[Entry]:
    """Return the entries of a folder or a TOML file. Raises `RunError` and `OSError`."""
    if path.is_dir():
        listings, root, form = _list_folder(path), path, _FOLDER_FORM
    else:
        listings, root, form = _read_toml(path), path.parent, _TOML_FORM
    if not MIN_PLAYERS <= len(listings) <= MAX_ENTRANTS:
        limits = f"A tournament has {MIN_PLAYERS} to {MAX_ENTRANTS} entrants"
        raise RunError(f"{limits}, and {path} has {len(listings)}. {form}")
    names = [harmless(listing.name).strip() for listing in listings]
    _check_names(names)
    return [_entry(name, listing, root) for name, listing in zip(names, listings, strict=True)]


def _check_names(names: list[str]) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise RunError(f"{times} entrants are called {name[:MAX_NAME]!r}. Rename one.")
        if not 0 < len(name) <= MAX_NAME:
            raise RunError(f"A name has 1 to {MAX_NAME} characters, unlike {name[:MAX_NAME]!r}.")


def _list_folder(folder: Path) -> list[_Listing]:
    listings = []
    # Windows compares paths without their case, so the names are sorted as plain text.
    for path in sorted(folder.glob("[!._]*"), key=lambda path: path.name):
        if os.path.isfile(path / "bot.py"):
            listings.append(_Listing(path.name, file="bot.py", folder=path.name))
        elif path.suffix.lower() == ".py" and not path.is_dir():
            listings.append(_Listing(path.stem, file=path.name))
    return listings


def _read_toml(path: Path) -> list[_Listing]:
    try:
        text = decode_text(read_bytes(path, _MAX_TOML_MIB), utf8_only=True)
        listings = msgspec.convert(tomllib.loads(text), _TomlFile).entrant
    except TooLarge:
        problem = f"{path} is over {_MAX_TOML_MIB} MiB, so it is no list of entrants."
        raise RunError(problem) from None
    except FileProblem as error:
        raise RunError(str(error)) from None
    except UnicodeDecodeError:
        raise RunError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise RunError(f"{path} is not valid TOML: {_explain_syntax(error, text)}") from None
    except msgspec.ValidationError as error:
        raise RunError(f"{path}: {error}. {_TOML_FORM}") from None
    for listing in listings:
        given = [kind for kind in (listing.file, listing.command, listing.level) if kind]
        if len(given) > 1:
            raise RunError(f"{path}, at {listing.name[:MAX_NAME]!r}: {_TOML_FORM}")
    return listings


def _explain_syntax(error: Exception, text: str) -> str:
    """Return the parser's complaint with its line, in which `repr` shows invisible characters."""
    sentences = [f"{error}."]
    if place := re.search(r"at line (\d+)", str(error)):
        line = text.split("\n")[int(place[1]) - 1].removesuffix("\r")
        sentences.append(f"That line is {line[:_MAX_QUOTED_LINE]!r}.")
    sentences.append("Use plain spaces, straight quotes, and 'single' ones around a backslash.")
    return " ".join(sentences)


def _entry(name: str, listing: _Listing, root: Path) -> Entry:
    try:
        return Entry(name, _entrant(listing, root))
    except (BadBot, CannotRun) as error:
        return Entry(name, Entrant(name), problem=f"could not be loaded: {error}")


def _entrant(listing: _Listing, root: Path) -> Entrant:
    """Return the bot that a listing names. Raises `BadBot` and `CannotRun`."""
    # In TOML's double quotes, the \b of "sub\bot.py" is a backspace.
    if any(harmless(text) != text for text in (listing.folder, listing.file)):
        raise BadBot("Its path has a control character. In TOML, put 'single' quotes around it.")
    if listing.level:
        return _house_bot(listing.level.lower())
    folder = root / _with_forward_slashes(listing.folder)
    if not os.path.isdir(folder):
        raise BadBot(f"There is no folder {folder}.")
    if listing.command:
        return Entrant(listing.name, command=_words(listing.command), folder=str(folder.resolve()))
    file = read_bot(str(folder / _with_forward_slashes(listing.file or "bot.py")))
    start_folder = folder.resolve() if listing.folder else Path(file.path).parent
    return Entrant(file.source, file, folder=str(start_folder))


def _house_bot(level: str) -> Entrant:
    if level not in LEVEL_NAMES:
        raise BadBot(f"The levels are {', '.join(LEVEL_NAMES)}.")
    prepare_level(level)
    return Entrant(level)


def _words(command: str | list[str]) -> tuple[str, ...]:
    if isinstance(command, list):
        return tuple(command)
    words = split_command(command)
    # A blank command gets one empty word, since an entrant with none would count as a level.
    return words if words else ("",)


def _with_forward_slashes(path: str) -> str:
    """Accept either slash, so that one list serves on every system."""
    return path.replace("\\", "/")

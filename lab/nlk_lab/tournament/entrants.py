"""Reading a tournament's entrants from a folder or a TOML file.

A mistake in the list stops the tournament. A mistake in one bot, such as a missing file, only
disqualifies that bot.
"""

import os
import re
import tomllib
from collections import Counter
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from nlk_lab.bots.loading import BadBot, prepare_level, read_bot
from nlk_lab.processes import CannotRun
from nlk_lab.runner.plan import Entrant, split_command
from nlk_lab.runner.results import RunError
from nlk_lab.tournament.submissions import (
    BadSubmission,
    Submission,
    contents_hash,
    files_in,
    find_bot,
    holds_one_bot,
)
from nlk_net.bots.levels import LEVEL_NAMES, LEVEL_VERSIONS
from nlk_net.game.cards import MIN_PLAYERS
from nlk_net.game.shuffle import digest
from nlk_net.io.files import FileProblem, TooLarge, read_bytes
from nlk_net.text import decode_text, harmless

MAX_ENTRANTS = 200
MAX_NAME = 100
_MAX_TOML_MIB = 1
_MAX_QUOTED_LINE = 80
_MAX_FILE_NAME = 50
_KEYS = ("name", "file", "command", "level", "folder")
_LIKE_A_KEY = (
    0.78  # A further field that is this much like a known one is taken for a typing error.
)
_FOLDER_FORM = "Each Python file, folder or zip archive is one."
_TOML_FORM = (
    "Each bot is an [[entrant]] with a name, one of file, command or level, and perhaps a folder."
)


class Entry(NamedTuple):
    name: str
    entrant: Entrant
    problem: str = ""  # An entrant that cannot play has the reason here.
    contents: str = ""  # It is a hash of the files in the entrant's own folder.
    details: Mapping[str, str] = {}  # The TOML file has these further fields.

    @property
    def fingerprint(self) -> str:
        """Return a hash of all that it runs. `results.jsonl` stores it, so it must never change."""
        version = LEVEL_VERSIONS.get(self.entrant.source) if self.is_house_bot else None
        return digest(ascii((self.released_fingerprint, self.contents, version)))[:16]

    @property
    def released_fingerprint(self) -> str:
        """Return the hash that format 1 has, which leaves out all but the bot's main file."""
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

    @property
    def is_house_bot(self) -> bool:
        return not (self.entrant.file or self.entrant.command or self.problem)


class PassedOver(msgspec.Struct):
    """Something in the folder of entrants that is no entrant."""

    name: str
    reason: str


class Field(NamedTuple):
    entries: list[Entry]
    passed_over: list[PassedOver]


class _Listing(msgspec.Struct):
    """One `[[entrant]]` of the TOML file."""

    name: str
    file: str = ""
    command: str | list[str] = ""
    level: str = ""
    folder: str = ""


class _TomlFile(msgspec.Struct, forbid_unknown_fields=True):
    entrant: list[dict[str, object]] = []


def read_field(path: Path, out: Path, unpacked: Path, *, least: int = MIN_PLAYERS) -> Field:
    """Return the entrants of a folder or a TOML file, or the one of a single submission.

    `out` is the folder of the results, and archives are unpacked within `unpacked`.
    Raises `RunError` and `OSError`.
    """
    is_one = path.suffix.lower() in (".py", ".zip") or (
        least == 1 and path.is_dir() and holds_one_bot(path)
    )
    if is_one:
        field, form = _read_items([path.resolve()], unpacked), _FOLDER_FORM
    elif path.is_dir():
        # Windows compares paths without their case, so the names are sorted as plain text.
        items = sorted(path.iterdir(), key=lambda item: item.name)
        field, form = (
            _read_items([item for item in items if item.resolve() != out.resolve()], unpacked),
            _FOLDER_FORM,
        )
    else:
        field, form = _read_listed(path, out, unpacked), _TOML_FORM
    if not least <= len(field.entries) <= MAX_ENTRANTS:
        limits = f"A tournament has {least} to {MAX_ENTRANTS} entrants"
        lines = [f"{limits}, and {path} has {len(field.entries)}. {form}"]
        raise RunError("\n".join([*lines, *map(describe_passed_over, field.passed_over)]))
    _check_names([entry.name for entry in field.entries])
    return field


def with_anchor(field: Field, level: str) -> tuple[Field, str]:
    """Return the field with a house bot of this level in it, and its name. Raises `BadBot`."""
    for entry in field.entries:
        if entry.is_house_bot and entry.entrant.source == level:
            return field, entry.name
    anchor = Entry(f"{level} (the house)", _house_bot(level))
    _check_names([anchor.name, *(entry.name for entry in field.entries)])
    return field._replace(entries=[*field.entries, anchor]), anchor.name


def describe_passed_over(item: PassedOver) -> str:
    return harmless(f"{item.name} is no entrant. {item.reason}")


def file_name_for(name: str) -> str:
    """Return a name for a file that is safe on any system, and is no other entrant's."""
    plain = re.sub(r"[^\w-]+", "_", name)[:_MAX_FILE_NAME]
    return f"{plain}-{digest(ascii(name))[:6]}"


def _read_items(items: list[Path], unpacked: Path) -> Field:
    field = Field([], [])
    for item in items:
        try:
            if item.name.startswith(("_", ".")) and len(items) > 1:
                raise BadSubmission(f"Its name begins with {item.name[0]}.")
            found = find_bot(item, unpacked / file_name_for(item.name))
            name = harmless(item.name if item.is_dir() else item.stem).strip()[:MAX_NAME]
            if not name or any(entry.name == name for entry in field.entries):
                name = harmless(item.name).strip()[-MAX_NAME:] or repr(item.name)
            field.entries.append(_entry(name, partial(_submitted, found), set()))
        except BadSubmission as problem:
            field.passed_over.append(PassedOver(harmless(item.name), harmless(str(problem))))
        except OSError as error:
            reason = f"It cannot be read: {error.strerror}."
            field.passed_over.append(PassedOver(harmless(item.name), reason))
    return field


def _submitted(found: Submission) -> Entrant:
    file = read_bot(str(found.file))
    own_folder = str(found.folder.resolve()) if found.folder else ""
    return Entrant(file.source, file, folder=os.path.dirname(file.path), own_folder=own_folder)


def _read_listed(path: Path, out: Path, unpacked: Path) -> Field:
    tables, root = _read_toml(path), path.parent
    listings = [_listing_in(table, path) for table in tables]
    folders = Counter(listing.folder for listing in listings)
    entries = []
    for listing, table in zip(listings, tables, strict=True):
        make = partial(_entrant, listing, root, unpacked / file_name_for(listing.name))
        # In a folder that several share, a change to one must be no change to the others.
        shares_folder = bool(listing.folder) and folders[listing.folder] > 1
        not_own = None if shares_folder else {path.resolve(), out.resolve()}
        entry = _entry(harmless(listing.name).strip(), make, not_own)
        details = {key: str(value) for key, value in table.items() if key not in _KEYS}
        entries.append(entry._replace(details=details))
    return Field(entries, [])


def _listing_in(table: dict[str, object], path: Path) -> _Listing:
    for key in table.keys() - _KEYS:
        if meant := get_close_matches(key.lower(), _KEYS, n=1, cutoff=_LIKE_A_KEY):
            raise RunError(
                f"{path}: {key!r} looks like a slip for {meant[0]!r}. Mend or rename it."
            )
    try:
        listing = msgspec.convert(table, _Listing)
    except msgspec.ValidationError as error:
        raise RunError(f"{path}: {error}. {_TOML_FORM}") from None
    if len([kind for kind in (listing.file, listing.command, listing.level) if kind]) > 1:
        raise RunError(f"{path}, at {listing.name[:MAX_NAME]!r}: {_TOML_FORM}")
    return listing


def _check_names(names: list[str]) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise RunError(f"{times} entrants are called {name[:MAX_NAME]!r}. Rename one.")
        if not 0 < len(name) <= MAX_NAME:
            raise RunError(f"A name has 1 to {MAX_NAME} characters, unlike {name[:MAX_NAME]!r}.")


def _read_toml(path: Path) -> list[dict[str, object]]:
    try:
        text = decode_text(read_bytes(path, _MAX_TOML_MIB), utf8_only=True)
        return msgspec.convert(tomllib.loads(text), _TomlFile).entrant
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


def _explain_syntax(error: Exception, text: str) -> str:
    """Return the parser's complaint with its line, in which `repr` shows invisible characters."""
    if re.search("\r(?!\n)", text):
        return "it has CR line endings. Save it with LF or CRLF."
    if "```" in text:
        return "it has Markdown's ``` in it. Delete those lines."
    sentences = [f"{error}."]
    if place := re.search(r"at line (\d+)", str(error)):
        line = text.split("\n")[int(place[1]) - 1].removesuffix("\r")
        sentences.append(f"That line is {line[:_MAX_QUOTED_LINE]!r}.")
        if "\xa0" in line:
            sentences.append("It has a no-break space, as text from a web page may.")
    sentences.append("Use plain spaces, straight quotes, and 'single' ones around a backslash.")
    return " ".join(sentences)


def _entry(name: str, make: Callable[[], Entrant], not_own: set[Path] | None) -> Entry:
    """With None for `not_own`, only the files that the entrant names count as its contents."""
    try:
        entrant = make()
        contents = ""
        if entrant.own_folder and not_own is not None:
            folder = Path(entrant.own_folder)
            contents = contents_hash(folder, files_in(folder, not_own))
        elif entrant.command:
            contents = contents_hash(Path(entrant.folder), map(Path, entrant.own_files))
    except (BadBot, BadSubmission, CannotRun, OSError) as error:
        return Entry(name, Entrant(name), problem=f"could not be loaded: {error}")
    return Entry(name, entrant, contents=contents)


def _entrant(listing: _Listing, root: Path, unpack_to: Path) -> Entrant:
    """Return the bot that a listing names. Raises `BadBot`, `BadSubmission` and `CannotRun`."""
    # In TOML's double quotes, the \b of "sub\bot.py" is a backspace.
    if any(harmless(text) != text for text in (listing.folder, listing.file)):
        raise BadBot("Its path has a control character. In TOML, put 'single' quotes around it.")
    if listing.level:
        return _house_bot(listing.level.lower())
    folder = root / _with_forward_slashes(listing.folder)
    named = folder / _with_forward_slashes(listing.file)
    is_archive = named.suffix.lower() == ".zip" and named.is_file()
    is_folder = bool(listing.folder or listing.file) and named.is_dir()
    if not listing.command and (is_archive or is_folder):
        return _submitted(find_bot(named.resolve(), unpack_to))
    if not os.path.isdir(folder):
        raise BadBot(f"There is no folder {folder}.")
    if listing.command:
        own = str(folder.resolve())
        own_folder = own if listing.folder else ""
        words = _words(listing.command)
        return Entrant(listing.name, command=words, folder=own, own_folder=own_folder)
    file = read_bot(str(folder / _with_forward_slashes(listing.file or "bot.py")))
    start_folder = folder.resolve() if listing.folder else Path(file.path).parent
    # With no `folder`, a file is a lone one, unless it is the bot.py of a folder of its own.
    is_main_file = Path(file.path).name.lower() == "bot.py" and start_folder != root.resolve()
    own = str(start_folder) if listing.folder or is_main_file else ""
    return Entrant(file.source, file, folder=str(start_folder), own_folder=own)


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

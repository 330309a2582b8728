"""Reading the TOML file that lists a tournament's entrants."""

import os
import re
import tomllib
from collections import Counter
from difflib import get_close_matches
from functools import partial
from pathlib import Path

import msgspec

from nlk_lab.bots.loading import BadBot, read_bot
from nlk_lab.runner.plan import Entrant, split_command
from nlk_lab.runner.results import RunError
from nlk_lab.tournament.entries import (
    MAX_NAME,
    Field,
    entry_for,
    file_name_for,
    house_bot,
    submitted,
)
from nlk_lab.tournament.submissions import (
    find_bot,
)
from nlk_net.io.files import FileProblem, TooLarge, read_bytes
from nlk_net.text import decode_text, harmless

_MAX_TOML_MIB = 1
_MAX_QUOTED_LINE = 80
_KEYS = ("name", "file", "command", "level", "folder")
# A further field that is this much like a known one is taken for a typing error.
_LIKE_A_KEY = 0.78
TOML_FORM = (
    "Each bot is an [[entrant]] with a name, one of file, command or level, and perhaps a folder."
)


class _Listing(msgspec.Struct):
    """One `[[entrant]]` of the TOML file."""

    name: str
    file: str = ""
    command: str | list[str] = ""
    level: str = ""
    folder: str = ""


class _TomlFile(msgspec.Struct, forbid_unknown_fields=True):
    entrant: list[dict[str, object]] = []


def read_listed(path: Path, out: Path, unpacked: Path) -> Field:
    tables, root = _read_toml(path), path.parent
    listings = [_listing_in(table, path) for table in tables]
    folders = Counter(listing.folder for listing in listings)
    entries = []
    for listing, table in zip(listings, tables, strict=True):
        make = partial(_entrant, listing, root, unpacked / file_name_for(listing.name))
        # In a folder that several share, a change to one must be no change to the others.
        shares_folder = bool(listing.folder) and folders[listing.folder] > 1
        not_own = None if shares_folder else {path.resolve(), out.resolve()}
        entry = entry_for(harmless(listing.name).strip(), make, not_own)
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
        raise RunError(f"{path}: {error}. {TOML_FORM}") from None
    if len([kind for kind in (listing.file, listing.command, listing.level) if kind]) > 1:
        raise RunError(f"{path}, at {listing.name[:MAX_NAME]!r}: {TOML_FORM}")
    return listing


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
        raise RunError(f"{path}: {error}. {TOML_FORM}") from None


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


def _entrant(listing: _Listing, root: Path, unpack_to: Path) -> Entrant:
    """Return the bot that a listing names. Raises `BadBot`, `BadSubmission` and `CannotRun`."""
    # In TOML's double quotes, the \b of "sub\bot.py" is a backspace.
    if any(harmless(text) != text for text in (listing.folder, listing.file)):
        raise BadBot("Its path has a control character. In TOML, put 'single' quotes around it.")
    if listing.level:
        return house_bot(listing.level.lower())
    folder = root / _with_forward_slashes(listing.folder)
    named = folder / _with_forward_slashes(listing.file)
    is_archive = named.suffix.lower() == ".zip" and named.is_file()
    is_folder = bool(listing.folder or listing.file) and named.is_dir()
    if not listing.command and (is_archive or is_folder):
        return submitted(find_bot(named.resolve(), unpack_to))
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


def _words(command: str | list[str]) -> tuple[str, ...]:
    if isinstance(command, list):
        return tuple(command)
    words = split_command(command)
    # A blank command gets one empty word, since an entrant with none would count as a level.
    return words if words else ("",)


def _with_forward_slashes(path: str) -> str:
    """Accept either slash, so that one list serves on every system."""
    return path.replace("\\", "/")

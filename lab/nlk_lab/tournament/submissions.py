"""Finding the bot in what somebody has handed in: a Python file, a folder or a zip archive."""

import lzma
import os
import re
import shutil
import stat
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from hashlib import file_digest
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from nlk_net.game.cards import MIN_PLAYERS
from nlk_net.game.shuffle import digest
from nlk_net.io.files import MIB

MAX_MIB = 64  # An archive may unpack to this much.
MAX_FILES = 2000
_LITTER = ("__pycache__", "__MACOSX")
_DEFINES_BOT = re.compile(rb"\bdef choose\b|^choose\s*=|\bas choose\b", re.MULTILINE)
_LINK = "{name} is a link. Hand in the file itself."
_PROGRAMS = " For a program in another language, list the entrants in a TOML file."
_SEARCHED_BYTES = MIB


class BadSubmission(Exception):
    """It holds no bot that can be taken. The message says why, and what to do."""


class Submission(NamedTuple):
    file: Path
    folder: Path | None  # It is None for a lone file.


def find_bot(item: Path, unpack_to: Path) -> Submission:
    """Return the bot in a file or a folder. Raises `BadSubmission` and `OSError`."""
    if item.is_symlink():
        raise BadSubmission(_LINK.format(name="It"))
    if item.is_dir():
        return _bot_in_folder(item)
    if item.suffix.lower() == ".py":
        return Submission(item, None)
    if item.suffix.lower() == ".zip":
        _unpack(item, unpack_to)
        return _bot_in_folder(unpack_to)
    if ".py" in map(str.lower, item.suffixes):
        raise BadSubmission(f"Rename it, so that its name ends in .py and not in {item.suffix}.")
    raise BadSubmission(f"Its name ends in neither .py nor .zip.{_PROGRAMS}")


def holds_one_bot(folder: Path) -> bool:
    """Return whether a folder is one person's work, and not that of a class."""
    items = [path for path in folder.iterdir() if not path.name.startswith((".", "_"))]
    bots = [item for item in items if _is_bot_by_itself(item)]
    has_main_file = any(item.name.lower() == "bot.py" for item in bots)
    is_unpacked = not any(item.suffix.lower() == ".zip" for item in bots)
    return is_unpacked and (len(bots) == 1 or (has_main_file and len(bots) < MIN_PLAYERS))


def _is_bot_by_itself(item: Path) -> bool:
    files = files_in(item, set()) if item.is_dir() else [item]
    python = (path for path in files if path.suffix.lower() == ".py" and path.is_file())
    return item.suffix.lower() == ".zip" or any(map(_defines_bot, python))


def contents_hash(folder: Path, files: Iterable[Path]) -> str:
    """Return a hash of the names and contents of files in a folder. Raises `OSError`."""
    hashes = []
    for path in files:
        if path.is_file():
            with path.open("rb") as file:
                hashes.append(
                    (path.relative_to(folder).as_posix(), file_digest(file, "sha256").hexdigest())
                )
    return digest(ascii(sorted(hashes)))


def files_in(folder: Path, left_out: set[Path]) -> Iterator[Path]:
    """Yield the files and the links. What Python, an editor or an archiver adds is left out."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name in _LITTER or path in left_out:
            continue
        if path.is_symlink() or not path.is_dir():
            yield path
        elif not any((path / name).exists() for name in ("pyvenv.cfg", "results.jsonl")):
            yield from files_in(path, left_out)


def _bot_in_folder(folder: Path) -> Submission:
    if (folder / "results.jsonl").exists() and not (folder / "bot.py").exists():
        raise BadSubmission("It holds a tournament's results.")
    files = list(files_in(folder, set()))
    for path in files:
        if path.is_symlink():
            raise BadSubmission(_LINK.format(name=path.relative_to(folder).as_posix()))
    python = [path for path in files if path.suffix.lower() == ".py"]
    if not python:
        is_zipped = any(path.suffix.lower() == ".zip" for path in files)
        advice = " Unpack the archive that is in it." if is_zipped else _PROGRAMS
        raise BadSubmission(f"It holds no Python file.{advice}")
    candidates = [path for path in python if path.name.lower() == "bot.py"]
    candidates = candidates or [path for path in python if _defines_bot(path)] or python
    depth = min(len(path.parts) for path in candidates)
    nearest = [path for path in candidates if len(path.parts) == depth]
    if len(nearest) > 1:
        names = ", ".join(path.relative_to(folder).as_posix() for path in nearest[:5])
        raise BadSubmission(f"Any of these could be the bot: {names}. Call only that one bot.py.")
    return Submission(nearest[0], folder)


def _defines_bot(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(_DEFINES_BOT.search(file.read(_SEARCHED_BYTES)))


def _unpack(archive: Path, folder: Path) -> None:
    """Replace the folder with the archive's files. All is checked before anything is written."""
    try:
        with zipfile.ZipFile(archive) as opened:
            members = opened.infolist()
            # `zipfile` reads no more of a member than the size that is stated for it.
            if len(members) > MAX_FILES or sum(each.file_size for each in members) > MAX_MIB * MIB:
                raise BadSubmission(f"It unpacks to over {MAX_MIB} MiB or {MAX_FILES:,} files.")
            paths = [folder / _path_of(member) for member in members]
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            for member, path in zip(members, paths, strict=True):
                if not member.filename.endswith(("/", "\\")):
                    os.makedirs(path.parent, exist_ok=True)
                    with opened.open(member) as source, path.open("wb") as target:
                        shutil.copyfileobj(source, target)
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, UnicodeError) as error:
        raise BadSubmission(f"It is a damaged archive ({error}). Zip it again.") from None
    except (RuntimeError, NotImplementedError):
        problem = "It has a password, or an unusual compression. Zip it again, plainly."
        raise BadSubmission(problem) from None


def _path_of(member: zipfile.ZipInfo) -> PurePosixPath:
    path = PurePosixPath(member.filename.replace("\\", "/"))
    if stat.S_ISLNK(member.external_attr >> 16):
        raise BadSubmission(_LINK.format(name=path))
    if ".." in path.parts or PureWindowsPath(path).anchor:
        raise BadSubmission(f"Its file {path} would be unpacked outside its folder.")
    return path

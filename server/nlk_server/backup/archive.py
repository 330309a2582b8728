"""The backup's file, which is a ZIP archive with no compression.

Its first member is always the manifest, which gives the version and lists the other members. So a
backup is recognised by its first bytes, even if it is cut short or comes from a later version.

A file that is offered for a restore is not trusted. Nothing is taken from it but the content of
members with known names, and their CRC-32 is checked. Since a compressed member is refused, none
can unpack to more than the size of the file.
"""

import os
import stat
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, BinaryIO
from zipfile import ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import msgspec

from nlk_net.io.certificate import OWN_FILE
from nlk_net.io.files import MIB, Damaged, FileProblem, Missing, Unreadable, decode_versioned
from nlk_net.io.secret_file import GATEWAY_FILE
from nlk_server.store.folder import STORE_FILE

FORMAT = 1
MANIFEST = "nlk-backup.json"
SMALL_FILES = (GATEWAY_FILE, OWN_FILE)  # A host need not have these.

_SIGNATURE = b"PK\x03\x04"
_FIRST_NAME_AT = 30  # The header of a member takes this many bytes before its name.
_YEAR_3000 = 32_503_680_000  # Windows cannot show a later date.
# `zipfile` raises all of these for an archive that it cannot make sense of.
_ZIP_ERRORS = (BadZipFile, EOFError, OSError, OverflowError, RuntimeError, ValueError, struct.error)


class Manifest(msgspec.Struct):
    version: int
    date: Annotated[float, msgspec.Meta(ge=0, le=_YEAR_3000)]  # It is in Unix time.
    host: str | None  # A host has no id until it has stored something.
    files: list[str]
    last_game: float = 0  # The latest game was finished at this Unix time.


class NotABackup(FileProblem):
    """The file does not even begin as a backup does."""

    def __str__(self) -> str:
        return f"{self.path} is not a backup that `nlk admin backup` wrote."


def pack(manifest: Manifest, folder: Path, file: BinaryIO) -> None:
    """Write a backup of the folder's files that the manifest lists. Raises `OSError`."""
    with ZipFile(file, "w", ZIP_STORED, strict_timestamps=False) as archive:
        archive.writestr(ZipInfo(MANIFEST), msgspec.json.encode(manifest))
        for name in manifest.files:
            archive.write(folder / name, name)


def read_manifest(path: Path) -> Manifest:
    """Return the manifest of a backup. Raises `FileProblem`."""
    with _open(path) as archive:
        return _manifest(archive, path)


def unpack(path: Path, folder: Path) -> Manifest:
    """Write a backup's files into an empty folder, for their owner alone to read.

    Raises `FileProblem` if the backup is at fault, and `OSError` if the folder is.
    """
    with _open(path) as archive:
        manifest = _manifest(archive, path)
        names = archive.namelist()
        if not set(names) <= {MANIFEST, STORE_FILE, *SMALL_FILES}:
            raise Damaged(path, "it holds a file that no backup has")
        listed = {MANIFEST, STORE_FILE, *manifest.files}
        if sorted(names) != sorted(listed):
            raise Damaged(path, "its files are not those that it lists")
        members = [_member(archive, name, path) for name in names if name != MANIFEST]
        for member in members:
            with create_private(folder / member.filename) as file:
                file.writelines(_content(archive, member, path))
    return manifest


def create_private(path: Path) -> BinaryIO:
    """Open a new file that only its owner can read, from its first moment. Raises `OSError`."""
    return open(path, "xb", opener=partial(os.open, mode=0o600))


@contextmanager
def _open(path: Path) -> Iterator[ZipFile]:
    try:
        # Opening a named pipe would wait for a writer.
        if not stat.S_ISREG(path.stat().st_mode):
            raise NotABackup(path)
        with path.open("rb") as file:
            start = file.read(_FIRST_NAME_AT + len(MANIFEST))
    except FileNotFoundError as error:
        raise Missing(path, str(error.strerror)) from None
    except OSError as error:
        raise Unreadable(path, str(error.strerror)) from None
    if not start.startswith(_SIGNATURE) or start[_FIRST_NAME_AT:] != MANIFEST.encode():
        raise NotABackup(path)
    try:
        archive = ZipFile(path)
    except _ZIP_ERRORS:
        raise Damaged(path, "it is cut short, or its end cannot be read") from None
    with archive:
        yield archive


def _manifest(archive: ZipFile, path: Path) -> Manifest:
    data = b"".join(_content(archive, _member(archive, MANIFEST, path), path))
    return decode_versioned(data, Manifest, FORMAT, path)


def _member(archive: ZipFile, name: str, path: Path) -> ZipInfo:
    """Return a member, if it is such as `pack` writes."""
    try:
        member = archive.getinfo(name)
    except KeyError:
        raise Damaged(path, f"it has no {name}") from None
    # The upper half of these attributes is a Unix mode, and a plain file's type may be left out.
    if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG):
        raise Damaged(path, f"its {name} is not a plain file")
    if member.compress_type != ZIP_STORED:
        raise Damaged(path, f"its {name} is compressed, as it never is in a backup")
    most_bytes = path.stat().st_size if name == STORE_FILE else MIB
    if member.file_size > most_bytes:
        raise Damaged(path, f"its {name} is too large")
    return member


def _content(archive: ZipFile, member: ZipInfo, path: Path) -> Iterator[bytes]:
    try:
        with archive.open(member) as file:
            while chunk := file.read(MIB):
                yield chunk
    except _ZIP_ERRORS:
        raise Damaged(path, f"its {member.filename} does not match its checksum") from None

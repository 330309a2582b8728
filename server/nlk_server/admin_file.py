"""`admin.json`, from which `nlk admin` learns a running host's address and the token it accepts."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from nlk_net.io.files import JsonFile

FORMAT = 1


class AdminFile(msgspec.Struct):
    address: str
    token: str
    version: int = FORMAT


@contextmanager
def offering_admin(folder: Path, admin: AdminFile) -> Iterator[None]:
    """Keep the file in the folder of a locked store during the block. Raises `FileProblem`."""
    file = _file(folder)
    file.remove()  # The store is locked, so any file here was left by a host that has ended.
    file.write(admin)
    try:
        yield
    finally:
        file.remove()


def read_admin_file(folder: Path) -> AdminFile:
    """Return the file of the host that runs on the store in a folder. Raises `FileProblem`."""
    return _file(folder).read()


def _file(folder: Path) -> JsonFile[AdminFile]:
    return JsonFile(folder / "admin.json", AdminFile, FORMAT)

"""The file by which `nlk admin` finds a running host and proves itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import msgspec

from nlk_client.folders import data_folder, write_private

_NAME = "admin.json"


class AdminFile(msgspec.Struct):
    address: str
    token: str
    version: int = 1


def store_folder(data: Path | None, port: int) -> Path:
    return data or data_folder() / "hosts" / str(port)


@contextmanager
def offering_admin(folder: Path, admin: AdminFile) -> Iterator[None]:
    write_private(folder / _NAME, msgspec.json.encode(admin))
    try:
        yield
    finally:
        (folder / _NAME).unlink(missing_ok=True)


def read_admin_file(folder: Path) -> AdminFile:
    try:
        return msgspec.json.decode((folder / _NAME).read_bytes(), type=AdminFile)
    except PermissionError:
        problem = f"Only the owner of {folder} can manage its host. Run this as that user."
    except (OSError, msgspec.MsgspecError):
        problem = f"No host is running on the store in {folder}. Give its --port or its --data."
    raise click.ClickException(problem)

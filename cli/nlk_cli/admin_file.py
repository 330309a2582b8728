"""The file by which `nlk admin` finds a running host and proves itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import msgspec

from nlk_client.folders import data_folder
from nlk_net.io.files import FileProblem, JsonFile, Missing, Unreadable

FORMAT = 1


class AdminFile(msgspec.Struct):
    address: str
    token: str
    version: int = FORMAT


def store_folder(data: Path | None, port: int) -> Path:
    return data or data_folder() / "hosts" / str(port)


@contextmanager
def offering_admin(folder: Path, admin: AdminFile) -> Iterator[None]:
    file = _file(folder)
    file.remove()  # The store is locked, so any file here was left by a host that has ended.
    file.write(admin)
    try:
        yield
    finally:
        file.remove()


def read_admin_file(folder: Path) -> AdminFile:
    try:
        return _file(folder).read()
    except Missing:
        advice = f"No host is running on the store in {folder}. Give its --port or its --data."
    except Unreadable:
        advice = f"Only the owner of {folder} can manage its host. Run this as that user."
    except FileProblem as problem:
        advice = str(problem)
    raise click.ClickException(advice)


def _file(folder: Path) -> JsonFile[AdminFile]:
    return JsonFile(folder / "admin.json", AdminFile, FORMAT)

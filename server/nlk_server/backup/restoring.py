"""Restoring a backup into an empty folder.

All is unpacked, checked and prepared in a temporary folder first, so a bad backup leaves nothing
behind. The store gets its name last, so a host never finds a store that lacks its secrets.
"""

import shutil
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from nlk_net.io.disk import flush_file, flush_folder
from nlk_net.io.files import Damaged, FileProblem
from nlk_server.backup.archive import SMALL_FILES, Manifest, create_private
from nlk_server.backup.checking import BackupError, unpack_and_check
from nlk_server.store.copies import Contents, draw_new_secrets
from nlk_server.store.errors import StoreError
from nlk_server.store.folder import STORE_FILE
from nlk_server.store.store import locked_store

# A folder with only these counts as empty. Linux puts the second at the top of each new disk.
_IGNORED = {"lock", "lost+found"}


@dataclass(frozen=True)
class Restored:
    manifest: Manifest
    contents: Contents
    games_called_off: int


def restore_backup(path: Path, folder: Path) -> Restored:
    """Put a backup into a folder that is empty or does not exist yet. Raises `BackupError`."""
    try:
        _check_empty(folder)
        with tempfile.TemporaryDirectory(prefix="nlk-") as temporary:
            unpacked = Path(temporary)
            manifest, contents = unpack_and_check(path, unpacked)
            called_off = draw_new_secrets(unpacked / STORE_FILE)
            with locked_store(folder):
                _check_empty(folder)  # A host may have run there in the meantime.
                _install(unpacked, folder)
    except Damaged as problem:
        raise BackupError(f"{problem} Nothing was restored. Try an earlier backup.") from None
    except (FileProblem, StoreError) as problem:
        raise BackupError(f"{problem} Nothing was restored.") from None
    except OSError as error:
        place = error.filename or folder
        raise BackupError(f"Cannot use {place}: {error.strerror}. Nothing was restored.") from None
    return Restored(manifest, contents, called_off)


def _check_empty(folder: Path) -> None:
    if folder.exists() and any(path.name not in _IGNORED for path in folder.iterdir()):
        raise BackupError(
            f"{folder} is not empty, and a restore overwrites nothing. Give a new folder with "
            "--data, or stop the host and move that folder away."
        )


def _install(unpacked: Path, folder: Path) -> None:
    """Copy the files into the folder. If that fails, the folder is left empty."""
    draft = folder / f"{STORE_FILE}.new"
    targets = {name: folder / name for name in SMALL_FILES if (unpacked / name).exists()}
    targets[STORE_FILE] = draft
    with ExitStack() as on_error:
        for name, target in targets.items():
            with (unpacked / name).open("rb") as source, create_private(target) as file:
                on_error.callback(target.unlink)
                shutil.copyfileobj(source, file)
                flush_file(file)
        draft.rename(folder / STORE_FILE)
        on_error.pop_all()
    flush_folder(folder)

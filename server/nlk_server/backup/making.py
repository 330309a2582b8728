"""Making a backup, in such a way that a failure never costs the older one.

The new backup is written beside the older, as a draft. It is then read back, unpacked and checked,
as a restore would do. Only after that does it take the older one's name.
"""

import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from nlk_net.io.disk import flush_file, flush_folder
from nlk_net.io.files import Damaged, FileProblem, Missing, read_bytes
from nlk_server.backup.archive import (
    FORMAT,
    SMALL_FILES,
    Manifest,
    NotABackup,
    create_private,
    pack,
    read_manifest,
)
from nlk_server.backup.checking import BackupError, unpack_and_check
from nlk_server.store.copies import Contents, copy_store, date_of_last_game
from nlk_server.store.errors import StoreError
from nlk_server.store.folder import STORE_FILE, last_rebuilt


class Made(NamedTuple):
    manifest: Manifest
    contents: Contents
    older_kept_as: Path | None  # The older backup has this name now, if it was not replaced.


def make_backup(folder: Path, path: Path) -> Made:
    """Back up the host whose folder this is, whether it is running or not. Raises `BackupError`."""
    _check_store_exists(folder)
    if path.is_symlink():
        path = Path(os.path.realpath(path))  # The backup is replaced, and the link stays.
    older = _older_backup(path)
    draft = path.with_name(f"{path.name}.{os.urandom(4).hex()}.new")
    try:
        _write_draft(folder, draft)
        with tempfile.TemporaryDirectory(prefix="nlk-") as trial:
            manifest, contents = unpack_and_check(draft, Path(trial))
        # A host that has lost its folder starts anew, and that night's backup must not finish off
        # the only copy of the old one.
        if older and older.host and older.host != manifest.host:
            raise BackupError(
                f"{path} is the backup of another host than the one in {folder}, and was left as "
                "it is. Give another name, or delete it first."
            )
        kept = _keep_if_it_has_more(path, older, manifest, folder) if older else None
        draft.replace(path)
        flush_folder(path.parent)
    except Damaged as problem:
        if problem.path == draft:
            reason = f"The new backup of {folder} failed its check: {problem.detail}."
        else:
            reason = (
                f"{problem} A host that starts on it says how to go on, and `nlk admin export` "
                "saves the games that can be read."
            )
        raise _not_written(path, reason) from None
    except (FileProblem, StoreError) as problem:
        raise _not_written(path, str(problem)) from None
    except OSError as error:
        place = Path(error.filename or path).parent
        raise _not_written(path, f"Cannot write in {place}: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()
    return Made(manifest, contents, kept)


def _check_store_exists(folder: Path) -> None:
    try:
        (folder / STORE_FILE).open("rb").close()
    except (FileNotFoundError, NotADirectoryError):
        advice = f"There is no store in {folder}. Give the host's --port or its --data."
        raise BackupError(advice) from None
    except PermissionError:
        advice = f"Only the owner of {folder} can back it up. Run this as that user."
        raise BackupError(advice) from None


def _keep_if_it_has_more(path: Path, older: Manifest, new: Manifest, folder: Path) -> Path | None:
    """Rename a backup that may have what this store lacks, and return its new path."""
    rebuilt = last_rebuilt(folder)
    if rebuilt is not None and rebuilt >= older.date:
        why = "before-damage"
    elif older.last_game > new.last_game:  # The store is an old copy, or has been restored.
        why = "with-later-games"
    else:
        return None
    date = time.strftime("%Y%m%d-%H%M%S", time.localtime(older.date))
    return path.replace(path.with_stem(f"{path.stem}-{why}-{date}"))


def _older_backup(path: Path) -> Manifest | None:
    """Return the manifest of the backup at this path, if there is one and it can be read.

    Raises `BackupError` if the file there is one that must not be replaced.
    """
    try:
        return read_manifest(path)
    except (Missing, Damaged):
        return None
    except NotABackup:
        if path.is_file() and path.stat().st_size == 0:
            return None
        raise BackupError(
            f"{path} is not a backup, and was left as it is. Give the name of a file to write."
        ) from None
    except FileProblem as problem:
        raise _not_written(path, str(problem)) from None


def _write_draft(folder: Path, draft: Path) -> None:
    with create_private(draft) as file, tempfile.TemporaryDirectory(prefix="nlk-") as temporary:
        copies = Path(temporary)
        date = time.time()
        host = copy_store(folder, copies / STORE_FILE)
        last_game = date_of_last_game(copies / STORE_FILE)
        names = [STORE_FILE]
        for name in SMALL_FILES:
            with suppress(Missing):
                data = read_bytes(folder / name, max_mib=1)
                with create_private(copies / name) as copy:
                    copy.write(data)
                names.append(name)
        pack(Manifest(FORMAT, date, host, names, last_game), copies, file)
        flush_file(file)


def _not_written(path: Path, reason: str) -> BackupError:
    return BackupError(f"{reason} No backup was written, and {path} was left as it is.")

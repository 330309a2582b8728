"""Unpacking a backup, and checking that a host could start on it.

A new backup and one that is to be restored take the same check.
"""

from pathlib import Path

from nlk_net.io.certificate import OWN_FILE, BadCertificate, load_certificate
from nlk_net.io.files import Damaged, FileProblem, Newer
from nlk_net.io.secret_file import GATEWAY_FILE, read_secret
from nlk_server.backup.archive import Manifest, unpack
from nlk_server.store.copies import Contents, check_copy
from nlk_server.store.folder import STORE_FILE


class BackupError(Exception):
    """A backup could not be made or restored. The message says why, and what to do."""


def unpack_and_check(path: Path, folder: Path) -> tuple[Manifest, Contents]:
    """Unpack a backup into an empty folder. Raises `FileProblem`, which names it, or `OSError`."""
    manifest = unpack(path, folder)
    try:
        contents = check_copy(folder / STORE_FILE)
        if GATEWAY_FILE in manifest.files:
            read_secret(folder / GATEWAY_FILE)
        if OWN_FILE in manifest.files:
            load_certificate(folder / OWN_FILE, folder / OWN_FILE)
    except Newer:
        raise Newer(path) from None
    except FileProblem as problem:
        name = Path(problem.path).name
        raise Damaged(path, f"its {name} cannot be used ({problem.detail})") from None
    except BadCertificate:
        raise Damaged(path, f"its {OWN_FILE} is no certificate with its key") from None
    return manifest, contents

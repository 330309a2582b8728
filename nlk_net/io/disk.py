"""Waiting until what was written would survive a power cut."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

if sys.platform == "darwin":
    import fcntl


def flush_file(file: BinaryIO) -> None:
    file.flush()
    if sys.platform == "darwin":
        # There `fsync` leaves the data in the disk's own cache. Network disks know nothing better.
        with suppress(OSError):
            fcntl.fcntl(file, fcntl.F_FULLFSYNC)
            return
    os.fsync(file.fileno())


def flush_folder(folder: Path) -> None:
    """Make the new names in a folder last. Windows and some network disks cannot be asked to."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

"""Waiting until what was written would survive a power cut."""

import os
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO


def flush_file(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def flush_folder(folder: Path) -> None:
    """Make the new names in a folder last. Windows and some network disks cannot be asked to."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

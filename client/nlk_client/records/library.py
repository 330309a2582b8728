"""The folder of saved games."""

import time
from pathlib import Path

from nlk_client.records.record import Record, encode


def save(folder: Path, record: Record) -> Path:
    """The name holds nothing that a host or a player chose."""
    folder.mkdir(parents=True, exist_ok=True)
    # In UTC, so that names sort by age wherever the laptop goes.
    seconds, fraction = divmod(time.time_ns() // 1000, 1_000_000)
    stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime(seconds))
    while True:
        path = folder / f"{stamp}-{fraction:06}.jsonl"
        try:
            with path.open("xb") as file:
                file.write(encode(record))
        except FileExistsError:
            fraction += 1
        except OSError:
            path.unlink(missing_ok=True)
            raise
        else:
            return path


def newest_first(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.jsonl"), reverse=True)

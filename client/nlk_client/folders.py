"""Where nlk keeps its files."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    if chosen := os.environ.get("NLK_HOME"):
        return Path(chosen)
    return platformdirs.user_data_path("nlk", appauthor=False)


def games_folder() -> Path:
    return data_folder() / "games"


def positions_folder() -> Path:
    return data_folder() / "positions"


def write_private(path: Path, data: bytes, *, durable: bool = False) -> None:
    """All of it or nothing, and for its owner alone to read."""
    draft = path.with_suffix(".new")
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(data)
        if durable:
            file.flush()
            os.fsync(file.fileno())
    draft.replace(path)

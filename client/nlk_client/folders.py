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
    """Return the folder for the positions at which bots have failed."""
    return data_folder() / "positions"


def host_folder(port: int) -> Path:
    """Return the folder of the host on this port, unless its operator has chosen another."""
    return data_folder() / "hosts" / str(port)

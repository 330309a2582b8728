"""Positions on disk, for `nlk retry`."""

import hashlib
import json
from pathlib import Path

import msgspec

from nlk_net.bots.turn import Position

FORMAT = "nlk-position"
VERSION = 1


class BadPosition(Exception):
    pass


def save_position(folder: Path, position: Position) -> Path:
    stamp = {"format": FORMAT, "version": VERSION}
    data = msgspec.json.encode(stamp | msgspec.to_builtins(position)) + b"\n"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{hashlib.sha256(data).hexdigest()[:10]}.json"
    path.write_bytes(data)
    return path


def read_position(data: bytes) -> Position:
    """Raises `BadPosition`."""
    try:
        fields = json.loads(data)  # unlike msgspec, it reads whatever encoding an editor chose
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise BadPosition("is not a saved position. Use the file that a bot's failure named.")
    if fields.get("version") != VERSION:
        raise BadPosition("is in a format that this nlk does not know. Upgrade nlk to read it.")
    try:
        position = msgspec.convert(fields, Position)
        position.turn()
    except (ValueError, LookupError, msgspec.ValidationError) as error:
        raise BadPosition(f"is damaged: {error}") from None
    return position

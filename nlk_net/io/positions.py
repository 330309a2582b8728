"""Telling an author what their bot did wrong, and saving the position for `nlk retry`."""

import hashlib
import json
import os
import shlex
import subprocess
from pathlib import Path

import msgspec

from nlk_net.bots.failure import BotFailure, describe_turn, harmless_lines
from nlk_net.bots.turn import Position
from nlk_net.game.record import MAX_BYTES

FORMAT = "nlk-position"
VERSION = 1


def failure_report(failure: BotFailure, folder: Path) -> str:
    return f"{failure}\n\n{where_and_how_to_retry(failure, folder)}"


def where_and_how_to_retry(failure: BotFailure, folder: Path) -> str:
    """Saves the position."""
    try:
        turn = failure.position.turn()
    except ValueError:
        return "The position cannot be rebuilt. The host may have newer rules: upgrade nlk."
    try:
        path = save_position(folder, failure.position, failure)
        retry = f"To try this turn again:\n    {_command('nlk', 'retry', failure.source, path)}"
    except OSError as error:
        retry = f"The position could not be saved for `nlk retry`: {error}"
    return harmless_lines(f"{describe_turn(turn)}\n\n{retry}")


def _command(*words: str | Path) -> str:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join([str(word) for word in words])


class BadPosition(Exception):
    pass


def save_position(folder: Path, position: Position, failure: BotFailure | None = None) -> Path:
    stamp = {"format": FORMAT, "version": VERSION}
    why = {"reason": failure.reason, "details": harmless_lines(failure.details)} if failure else {}
    data = msgspec.json.encode(stamp | why | msgspec.to_builtins(position)) + b"\n"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{hashlib.sha256(data).hexdigest()[:10]}.json"
    path.write_bytes(data)
    return path


def read_position(data: bytes) -> Position:
    """Raises `BadPosition`."""
    if len(data) > MAX_BYTES:
        raise BadPosition(f"is over {MAX_BYTES >> 20} MiB, so it is no saved position or game.")
    try:
        fields = json.loads(data)  # unlike msgspec, it reads whatever encoding an editor chose
    except (ValueError, RecursionError) as error:
        if FORMAT.encode() in data.replace(b"\0", b""):
            raise BadPosition(f"is not valid JSON: {error}.") from None
        fields = None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise BadPosition("is not a saved position. Use the file that a bot's failure named.")
    if type(version := fields.get("version")) is not int:
        raise BadPosition(f"is damaged: `version` must be a number, not {str(version)[:20]!r}.")
    if version != VERSION:
        raise BadPosition("is in a format that this nlk does not know. Upgrade nlk to read it.")
    try:
        position = msgspec.convert(fields, Position)
        position.turn()
    except (ValueError, LookupError, msgspec.ValidationError) as error:
        raise BadPosition(f"is damaged: {error}") from None
    return position

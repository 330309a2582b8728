"""The file in which a bot's failure is saved for `nlk retry`, and the report that names it."""

import hashlib
import os
import shlex
import subprocess
from pathlib import Path

import msgspec

from nlk_net.bots.failure import BotFailure, describe_turn
from nlk_net.bots.turn import Position
from nlk_net.io.files import Damaged, FileProblem, decode_versioned, write_atomically
from nlk_net.text import decode_text, harmless_lines

FORMAT = "nlk-position"
VERSION = 1


class BadPosition(Exception):
    """A file gives no turn to try again. The message names the file and the cause."""


def failure_report(failure: BotFailure, folder: Path) -> str:
    """Save the position in `folder`, and return all that the bot's author should be told."""
    return f"{failure}\n\n{where_and_how_to_retry(failure, folder)}"


def where_and_how_to_retry(failure: BotFailure, folder: Path) -> str:
    """Save the position in `folder`. Return it in words, with the command that tries it again."""
    try:
        turn = failure.position.turn()
    except ValueError:
        return "The position cannot be rebuilt. The host may have newer rules: upgrade nlk."
    try:
        path = save_position(folder, failure.position, failure)
    except OSError as error:
        advice = f"The position could not be saved for `nlk retry`: {error}"
    else:
        command = _as_typed(["nlk", "retry", failure.source, str(path)])
        advice = f"To try this turn again:\n    {command}"
    return harmless_lines(f"{describe_turn(turn)}\n\n{advice}")


def _as_typed(command: list[str]) -> str:
    """Return a command with the quotes that this system's shell needs."""
    if os.name == "nt":
        return subprocess.list2cmdline(command)
    return shlex.join(command)


def save_position(folder: Path, position: Position, failure: BotFailure | None = None) -> Path:
    """Write a file that is named after its content, and return its path. Raises `OSError`."""
    fields: dict[str, object] = {"format": FORMAT, "version": VERSION}
    if failure:
        fields["reason"] = failure.reason
        fields["details"] = harmless_lines(failure.details)
    fields.update(msgspec.to_builtins(position))
    data = msgspec.json.encode(fields) + b"\n"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{hashlib.sha256(data).hexdigest()[:10]}.json"
    write_atomically(path, data, private=False)
    return path


def read_position(data: bytes, path: Path | str = "The file") -> Position:
    """Return the position in a file's content. Raises `BadPosition`, which names `path`."""
    try:
        # Anything else is the wrong file, which should not be called a damaged position.
        if FORMAT not in decode_text(data):
            raise BadPosition(
                f"{path} is not a saved position. Use the file that a bot's failure named."
            )
        position = decode_versioned(data, Position, VERSION, path)
        position.turn()  # This replays the events, and so checks them.
    except FileProblem as problem:
        raise BadPosition(str(problem)) from None
    except (ValueError, LookupError) as error:
        raise BadPosition(str(Damaged(path, str(error).rstrip(".")))) from None
    return position

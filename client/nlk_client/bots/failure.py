"""Telling an author what their bot did wrong, and saving the position for `nlk retry`."""

import hashlib
import json
import os
import re
import shlex
import subprocess
import traceback
from pathlib import Path

import msgspec

from nlk_client.folders import data_folder
from nlk_net.bots import Turn
from nlk_net.bots.turn import Position
from nlk_net.game.record import MAX_BYTES
from nlk_net.game.rules import STANDARD
from nlk_net.text import harmless

FORMAT = "nlk-position"
VERSION = 1
_LAST_EVENTS = 3
_UNPICKLING = re.compile("Can't get attribute|module '__main__' has no")  # by Python's version


class BadBot(Exception):
    """The bot cannot be started. The message may take several lines."""


class BotFailure(Exception):
    """A bot raised an exception, which is the `__cause__`, or chose an illegal move."""

    def __init__(self, source: str, deed: str, details: str, position: Position) -> None:
        super().__init__(source, deed, details, position)
        self.source, self.deed, self.details, self.position = source, deed, details, position

    def __str__(self) -> str:
        return tidy(f"{self.source} {self.deed}:\n\n{self.details}")


def own_traceback(error: BaseException) -> str:
    """Without the first frame, which is ours."""
    frames = error.__traceback__.tb_next if error.__traceback__ else None
    text = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
    if frames is None and isinstance(error, TypeError):
        text += "\nWrite `def choose(turn)`. In a class write `def choose(self, turn)`, and let "
        text += "`__init__` take only `self`."
    if isinstance(error, AttributeError) and _UNPICKLING.search(str(error)):
        text += "\nThat class was pickled by a script, as `__main__`. Move it to a module beside "
        text += "the bot, import it in both, and save the model again."
    return text


def failure_report(failure: BotFailure) -> str:
    return f"{failure}\n\n{where_and_how_to_retry(failure)}"


def where_and_how_to_retry(failure: BotFailure) -> str:
    """Saves the position."""
    try:
        turn = failure.position.turn()
    except ValueError:
        return "The position cannot be rebuilt. The host may have newer rules: upgrade nlk."
    try:
        path = save_position(data_folder() / "positions", failure.position, failure)
        retry = f"To try this turn again:\n    {_command('nlk', 'retry', failure.source, path)}"
    except OSError as error:
        retry = f"The position could not be saved for `nlk retry`: {error}"
    return tidy(f"{position_text(turn)}\n\n{retry}")


def position_text(turn: Turn) -> str:
    view = {name: getattr(turn.view, name) for name in turn.view.__struct_fields__}
    lines = [f"turn.legal = {turn.legal}"]
    lines += (f"turn.view.{name} = {value!r}" for name, value in view.items() if value is not None)
    if turn.rules != STANDARD:
        lines.append(f"turn.rules = {turn.rules}")
    lines.append(f"turn.events[-{_LAST_EVENTS}:] = {turn.events[-_LAST_EVENTS:]}")
    return "\n    ".join(["The position:", *lines])


def tidy(text: str) -> str:
    return "\n".join(map(harmless, text.split("\n")))


def _command(*words: str | Path) -> str:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join([str(word) for word in words])


class BadPosition(Exception):
    pass


def save_position(folder: Path, position: Position, failure: BotFailure | None = None) -> Path:
    stamp = {"format": FORMAT, "version": VERSION}
    why = {"reason": failure.deed, "details": tidy(failure.details)} if failure else {}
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

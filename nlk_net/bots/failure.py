"""Telling an author what their bot did wrong."""

import re
import traceback

from nlk_net.bots.turn import Position, Turn
from nlk_net.game.rules import STANDARD
from nlk_net.text import harmless_lines

_LAST_EVENTS = 3
# Pickle gives this error for a class that it cannot find. The wording depends on Python's version.
_MISSING_PICKLED_CLASS = re.compile("Can't get attribute|module '__main__' has no")
_RELATIVE_PATH = re.compile(r"[\w.](?!:)")
_SIGNATURE_ADVICE = (
    "Write `def choose(turn)`. In a class write `def choose(self, turn)`, and let "
    "`__init__` take only `self`."
)
_PICKLE_ADVICE = (
    "That class was pickled by a script, as `__main__`. Move it to a module beside "
    "the bot, import it in both, and save the model again."
)
_BESIDE_ADVICE = (
    "That file was looked for in the current folder. If it lies beside the bot, open it as "
    "`pathlib.Path(__file__).parent / {name!r}`."
)


class BotFailure(Exception):
    """A bot raised an exception, which is the `__cause__`, or chose an illegal move.

    `source` is the bot's level or file, and `reason` says what it did, such as "crashed".
    `details` has the traceback or the advice, and `position` is the turn at which it failed.
    """

    def __init__(self, source: str, deed: str, details: str, position: Position) -> None:
        super().__init__(source, deed, details, position)
        self.source = source
        self.reason = deed
        self.details = details
        self.position = position

    @property
    def deed(self) -> str:
        """Return `reason`. The public API promises this name, here and in the constructor."""
        return self.reason

    def __str__(self) -> str:
        return harmless_lines(f"{self.source} {self.reason}:\n\n{self.details}")


def authors_traceback(error: BaseException) -> str:
    """Format an error from a bot's code, with advice if it is a common mistake.

    The first frame is left out, because it is nlk's own call of the bot.
    """
    frames = error.__traceback__.tb_next if error.__traceback__ else None
    text = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
    if frames is None and isinstance(error, TypeError):  # The call itself did not fit.
        return f"{text}\n{_SIGNATURE_ADVICE}"
    if isinstance(error, AttributeError) and _MISSING_PICKLED_CLASS.search(str(error)):
        return f"{text}\n{_PICKLE_ADVICE}"
    if isinstance(error, FileNotFoundError) and _RELATIVE_PATH.match(str(error.filename or "")):
        return f"{text}\n{_BESIDE_ADVICE.format(name=error.filename)}"
    return text


def describe_turn(turn: Turn) -> str:
    """Return the turn as lines such as `turn.view.hand = (...)`, which is how a bot reads it."""
    lines = [f"turn.legal = {turn.legal}"]
    for name in turn.view.__struct_fields__:
        value = getattr(turn.view, name)
        if value is not None:
            lines.append(f"turn.view.{name} = {value!r}")
    if turn.rules != STANDARD:
        lines.append(f"turn.rules = {turn.rules}")
    lines.append(f"turn.events[-{_LAST_EVENTS}:] = {turn.events[-_LAST_EVENTS:]}")
    return "\n    ".join(["The position:", *lines])

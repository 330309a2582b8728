"""A bot, in whichever form its author wrote it, and the guard around its choices."""

import inspect
import random
import reprlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any, Protocol, TypeAlias

from msgspec.structs import replace

from nlk_net.bots.failure import BotFailure, authors_traceback
from nlk_net.bots.turn import Position, Strategy, Turn
from nlk_net.game import Move
from nlk_net.game.moves import why_illegal


class Chooser(Protocol):
    def choose(self, turn: Turn, /) -> Move: ...


BotLike: TypeAlias = Strategy | Chooser | type[Chooser]


@dataclass(frozen=True)
class Bot:
    """A bot's code, which is a function, an object with `choose`, or a class of such objects."""

    source: str  # The source is a level or a file, as a command takes it.
    code: BotLike
    quick: bool = False  # A quick bot needs no thread.
    # A bot from a file has this called before each turn, to make its own modules importable.
    use_imports: Callable[[], None] | None = None

    def strategy(self) -> Strategy:
        """Return the function that chooses the moves of one game. A class gets a new instance."""
        chooser: Any = self.code() if isinstance(self.code, type) else self.code
        strategy: Strategy = getattr(chooser, "choose", chooser)
        return strategy


class BotInstance:
    """One bot in one game. With a `module_seed`, `random` and NumPy are seeded for that game."""

    def __init__(self, bot: Bot, seed: str, module_seed: str | None = None) -> None:
        self.random = Random(seed)
        self._bot = bot
        self._seed = seed
        self._module_seed = module_seed
        if module_seed is not None:
            seed_modules(module_seed)
        self._strategy: Strategy | None = None

    def choose(self, turn: Turn) -> Move:
        """Return the bot's move. Raises `BotFailure` if it crashes or the move is illegal."""
        if self._bot.use_imports:
            self._bot.use_imports()
        try:
            if self._strategy is None:
                self._strategy = self._bot.strategy()
            move = self._strategy(turn)
        except (Exception, SystemExit) as error:
            raise self._failure("crashed", authors_traceback(error), turn) from error
        if isinstance(move, str) and move in turn.legal:
            # The bot may have returned its own subclass of `str`, which must go no further.
            return turn.legal[turn.legal.index(move)]
        raise self._failure("played an illegal move", _what_is_wrong(move, turn), turn)

    def _failure(self, reason: str, details: str, turn: Turn) -> BotFailure:
        events = tuple(turn.events)
        position = Position(seat=turn.view.seat, seed=self._seed, rules=turn.rules, events=events)
        if self._module_seed is not None:
            position = replace(position, module_seed=self._module_seed)
        return BotFailure(self._bot.source, reason, details, position)


def _what_is_wrong(move: object, turn: Turn) -> str:
    if inspect.iscoroutine(move):
        move.close()  # Otherwise Python would warn that it was never awaited.
        return "`choose` is `async`. Make it a plain `def`: it may take as long as it needs."
    advice = "It must return one of the strings in `turn.legal`."
    if isinstance(move, str):
        advice = why_illegal(move, turn.legal, turn.view)
    elif move is None:
        advice += " Is a `return` missing?"
    return f"`choose` returned {reprlib.repr(move)}. {advice}"


def seed_modules(seed: str) -> None:
    """Seed `random` and NumPy from a hexadecimal text, for bots that do not use `turn.random`."""
    random.seed(seed)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(int(seed[:8], 16))

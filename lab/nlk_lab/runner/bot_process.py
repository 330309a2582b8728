"""The process of one Python entrant, and the messages that its worker exchanges with it as JSON.

A bot that hangs is killed, and cannot be asked where it was. So this process has its stack written
to a file halfway through each time limit, and also if it crashes. The worker reads that file.
"""

import faulthandler
import gc
import os
import sys
import time
from contextlib import suppress
from math import inf
from typing import BinaryIO

import msgspec

from nlk_lab.bots.keyboard import forbid_keyboard
from nlk_lab.bots.loading import BadBot, BotFile, unload_bot
from nlk_lab.runner.stack_timer import StackTimer
from nlk_net.bots import Turn
from nlk_net.bots.failure import BotFailure
from nlk_net.bots.instance import Bot, BotInstance, seed_modules
from nlk_net.bots.search import forbid_searches, installed_search
from nlk_net.game import Move, Rules, View
from nlk_net.game.events import Event
from nlk_net.io.processes.messages import Parent

# Setting the timer for the stack costs more than a quick move, so it is not set more often.
_TIMER_REUSE_SECONDS = 0.05


class Prepare(msgspec.Struct, tag=True, array_like=True):
    """A request to load the compiled search. It comes before any of the bot's code has run."""


class Load(msgspec.Struct, tag=True, array_like=True):
    """A request to run the bot's file afresh."""

    file: BotFile
    seconds: float | None
    may_search: bool


class NewGame(msgspec.Struct):
    seed: str
    module_seed: str
    rules: Rules
    seconds: float | None  # Each move has this time limit.


class Ask(msgspec.Struct, tag=True, array_like=True):
    """A request for a move."""

    new_game: NewGame | None  # It comes only with the bot's first turn of a game.
    events: list[Event]  # They have happened since the bot's last turn.
    legal: tuple[Move, ...]
    view: View


class Answer(msgspec.Struct, omit_defaults=True):
    move: Move = ""
    seconds: float = 0
    failure: str = ""  # The text follows the bot's name, as "played an illegal move" does.
    details: str = ""


class _BotRunner:
    def __init__(self, parent: Parent, stack_file: BinaryIO) -> None:
        self._parent = parent
        self._stack_timer = StackTimer(stack_file)
        self._first_folder = os.getcwd()
        self._timer_set_at = -inf
        self._bot: Bot | None = None
        self._game: NewGame
        self._instance: BotInstance | None = None
        self._events: list[Event] = []

    def serve(self, request: Prepare | Load | Ask) -> None:
        if isinstance(request, Prepare):
            with suppress(ImportError):  # The bot gets the same error if it uses the search.
                installed_search().load_quietly()
            self._send(Answer())
            return
        try:
            answer = self._load(request) if isinstance(request, Load) else self._choose(request)
        except BadBot as error:
            answer = Answer(failure="could not be loaded", details=str(error))
        except BotFailure as failure:
            answer = Answer(failure=failure.reason, details=failure.details)
        self._send(answer)

    def _load(self, request: Load) -> Answer:
        if self._bot:
            self._bot = self._instance = None
            unload_bot()
        if not request.may_search:
            forbid_searches()
        os.chdir(self._first_folder)
        self._set_stack_timer(request.seconds)
        self._timer_set_at = -inf  # A move has another limit, so it cannot reuse this timer.
        if b"numpy" in request.file.code:
            # Only a module that has been imported can be seeded before the file runs.
            with suppress(ImportError):
                import numpy  # noqa: F401
        seed_modules("0")
        self._bot = request.file.load()
        return Answer()

    def _choose(self, request: Ask) -> Answer:
        if request.new_game:
            assert self._bot
            self._game = request.new_game
            self._instance = BotInstance(self._bot, self._game.seed, self._game.module_seed)
            self._events = []
        assert self._instance
        self._events += request.events
        turn = Turn(
            legal=request.legal,
            view=request.view,
            random=self._instance.random,
            rules=self._game.rules,
            events=tuple(self._events),
            seconds=self._game.seconds,
        )
        self._set_stack_timer(self._game.seconds)
        start = time.perf_counter()
        move = self._instance.choose(turn)
        return Answer(move, time.perf_counter() - start)

    def _set_stack_timer(self, seconds: float | None) -> None:
        if not seconds:
            return
        now = time.monotonic()
        if now - self._timer_set_at > min(_TIMER_REUSE_SECONDS, seconds / 4):
            self._timer_set_at = now
            self._stack_timer.set(seconds)

    def _send(self, answer: Answer) -> None:
        self._parent.send(msgspec.json.encode(answer))


def _open_stack_file(path: str) -> BinaryIO:
    """Open the file that the worker holds open, so that it vanishes however the two of us end."""
    flags = os.O_WRONLY | os.O_APPEND
    if sys.platform == "win32":
        descriptor = os.open(path, flags | os.O_BINARY | os.O_TEMPORARY)
    else:
        descriptor = os.open(path, flags)
        with suppress(OSError):  # In a sandbox it has no name.
            os.unlink(path)
    return open(descriptor, "ab", buffering=0)


def _main() -> None:
    parent = Parent()
    if sys.argv.pop() == "keep-output":
        os.dup2(2, 1)
    forbid_keyboard()
    stack_file = _open_stack_file(sys.argv.pop())
    faulthandler.enable(stack_file)
    runner = _BotRunner(parent, stack_file)
    gc.freeze()  # Freeing a bot's memory is then quick, since it looks at nothing of ours.
    decode = msgspec.json.Decoder(Prepare | Load | Ask).decode
    for message in parent:
        runner.serve(decode(message))


if __name__ == "__main__":
    _main()

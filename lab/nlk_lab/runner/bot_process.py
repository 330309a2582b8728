"""The process of one Python entrant. Requests and answers are lines of JSON."""

import faulthandler
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import inf
from typing import BinaryIO

import msgspec

from nlk_lab.bots.keyboard import forbid_keyboard
from nlk_lab.bots.loading import BadBot, BotFile
from nlk_net.bots import Turn
from nlk_net.bots.failure import BotFailure
from nlk_net.bots.instance import Bot, BotInstance, seed_modules
from nlk_net.bots.search.loading import wrap_loading
from nlk_net.game import Move, Rules, View
from nlk_net.game.events import Event

_REARM_SECONDS = 0.05


class Load(msgspec.Struct, tag=True, array_like=True):
    file: BotFile
    seconds: float | None


class NewGame(msgspec.Struct):
    seed: str
    module_seed: str
    rules: Rules
    seconds: float | None


class Ask(msgspec.Struct, tag=True, array_like=True):
    new_game: NewGame | None
    events: list[Event]  # since the last turn
    legal: tuple[Move, ...]
    view: View


class Answer(msgspec.Struct, omit_defaults=True):
    move: Move = ""
    seconds: float = 0
    deed: str = ""  # of a failure
    details: str = ""
    compiling: bool | None = None  # alone: the clock is to stop, or to start again


class _Server:
    def __init__(self, answers: BinaryIO, stacks: BinaryIO) -> None:
        self._answers, self._stacks = answers, stacks
        self._home = os.getcwd()
        self._armed_at = -inf
        self._bot: Bot
        self._game: NewGame
        self._instance: BotInstance
        self._events: list[Event] = []

    def serve(self, request: Load | Ask) -> None:
        try:
            self._load(request) if isinstance(request, Load) else self._ask(request)
        except BadBot as error:
            self._send(Answer(deed="could not be loaded", details=str(error)))
        except BotFailure as failure:
            self._send(Answer(deed=failure.reason, details=failure.details))

    @contextmanager
    def compiling(self) -> Iterator[None]:
        self._send(Answer(compiling=True))
        try:
            yield
        finally:
            self._send(Answer(compiling=False))

    def _load(self, request: Load) -> None:
        os.chdir(self._home)
        self._arm(request.seconds)
        self._armed_at = -inf
        if b"numpy" in request.file.code:
            with suppress(ImportError):
                import numpy  # noqa: F401 (so that it can be seeded before the file runs)
        seed_modules("0")
        self._bot = request.file.load()
        self._send(Answer())

    def _ask(self, request: Ask) -> None:
        if game := request.new_game:
            self._game, self._instance, self._events = game, BotInstance(self._bot, game.seed), []
            seed_modules(game.module_seed)
        game, instance = self._game, self._instance
        self._events += request.events
        turn = Turn(
            legal=request.legal,
            view=request.view,
            random=instance.random,
            rules=game.rules,
            events=tuple(self._events),
            seconds=game.seconds,
        )
        self._arm(game.seconds)
        start = time.perf_counter()
        move = instance.choose(turn)
        self._send(Answer(move, time.perf_counter() - start))

    def _arm(self, seconds: float | None) -> None:
        """Have the stack written at half time, which works even if the GIL is held.

        Any later, and on a busy machine the worker may end this process first.
        """
        if seconds and (now := time.monotonic()) - self._armed_at > min(
            _REARM_SECONDS, seconds / 4
        ):
            self._armed_at = now
            self._stacks.truncate(0)
            faulthandler.dump_traceback_later(seconds / 2, file=self._stacks)

    def _send(self, answer: Answer) -> None:
        self._answers.write(msgspec.json.encode(answer) + b"\n")


def main() -> None:
    # The standard streams carry our messages, so the bot gets others in their place.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    for number in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), number)
    forbid_keyboard()
    with open(sys.argv.pop(), "ab", buffering=0) as stacks, suppress(BrokenPipeError):
        faulthandler.enable(stacks)
        server, decode = _Server(answers, stacks), msgspec.json.Decoder(Load | Ask).decode
        wrap_loading(server.compiling)
        for line in requests:
            server.serve(decode(line))
    os._exit(0)  # whatever threads the bot has left


if __name__ == "__main__":
    main()

"""An entrant as a worker sees it: a house bot, or a Python file in its own process."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from math import inf
from pathlib import Path
from time import perf_counter
from typing import Protocol

import msgspec
from msgspec.structs import replace

from nlk_lab.bots.loading import BadBot, load_bot
from nlk_lab.processes import exit_text, kill_tree, start_apart
from nlk_lab.runner.bot_process import Answer, Ask, Load, NewGame
from nlk_lab.runner.plan import Entrant, module_seed_for, seed_for
from nlk_lab.runner.results import Forfeit, Forfeited
from nlk_lab.runner.watchdog import START_SECONDS, Watchdog, too_slow
from nlk_net.bots.instance import BotInstance
from nlk_net.bots.turn import turn_in
from nlk_net.game import Move, Replay
from nlk_net.game.events import Dealt
from nlk_server.table.deal import DealSetup

_decode = msgspec.json.Decoder(Answer).decode


class Contestant(Protocol):
    def start(self, setup: DealSetup, seat: int) -> None:
        """Raises `Forfeited`."""

    def choose(self, replay: Replay) -> tuple[Move, float]:
        """A legal move, and the seconds that it took. Raises `Forfeited`."""

    def finish(self, replay: Replay, forfeiting_seat: int | None) -> None: ...

    def end_batch(self) -> None:
        """It must remember nothing after this."""

    def close(self) -> None: ...


class HouseBot:
    def __init__(self, level: str) -> None:
        self._level = level

    def start(self, setup: DealSetup, seat: int) -> None:
        try:
            self._instance = BotInstance(load_bot(self._level), seed_for(setup.secret, seat))
        except BadBot as error:
            raise Forfeited(Forfeit("could not be loaded", str(error), final=True)) from None

    def choose(self, replay: Replay) -> tuple[Move, float]:
        game, instance = replay.game, self._instance
        if len(game.legal_moves) == 1:
            return game.legal_moves[0], 0
        start = perf_counter()
        return instance.choose(
            turn_in(game, replay.events, instance.random)
        ), perf_counter() - start

    def finish(self, replay: Replay, forfeiting_seat: int | None) -> None:
        pass

    def end_batch(self) -> None:
        pass

    def close(self) -> None:
        pass


class PythonBot:
    def __init__(self, entrant: Entrant, move_seconds: float, watchdog: Watchdog) -> None:
        self._entrant, self._seconds, self._watchdog = entrant, move_seconds, watchdog
        self._process: subprocess.Popen[bytes] | None = None
        self._loaded = self._timed_out = False

    def start(self, setup: DealSetup, seat: int) -> None:
        if not self._loaded:
            assert self._entrant.file
            self._process, seconds = (
                self._process or self._spawn(),
                max(self._seconds, START_SECONDS),
            )
            self._exchange(Load(self._entrant.file, _finite(seconds)), seconds, "to get ready")
            self._loaded = True
        seeds = seed_for(setup.secret, seat), module_seed_for(setup.secret)
        self._new_game: NewGame | None = NewGame(*seeds, setup.rules, _finite(self._seconds))
        self._names, self._told = setup.names, 0

    def choose(self, replay: Replay) -> tuple[Move, float]:
        game, events = replay.game, replay.events[self._told :]
        if events and isinstance(events[0], Dealt):
            events[0] = replace(events[0], names=self._names)
        request = Ask(self._new_game, events, game.legal_moves, game.view(game.to_move))
        self._new_game, self._told = None, len(replay.events)
        answer = self._exchange(request, self._seconds, "for a move")
        if answer.move not in game.legal_moves:
            raise Forfeited(Forfeit("played an illegal move"))
        return answer.move, answer.seconds

    def finish(self, replay: Replay, forfeiting_seat: int | None) -> None:
        pass

    def end_batch(self) -> None:
        self._loaded = False

    def close(self) -> None:
        process, self._process, self._loaded = self._process, None, False
        if process:
            with suppress(OSError), process:
                kill_tree(process.pid)
            with suppress(OSError):
                self._stacks.unlink()

    def _spawn(self) -> subprocess.Popen[bytes]:
        descriptor, name = tempfile.mkstemp()
        os.close(descriptor)
        self._stacks, self._timed_out = Path(name), False
        try:
            return start_apart(
                [sys.executable, "-Pm", "nlk_lab.runner.bot_process", name],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd=self._entrant.folder or None,
            )
        except OSError as error:
            raise Forfeited(Forfeit("could not be started", str(error), final=True)) from None

    def _exchange(self, request: Load | Ask, seconds: float, task: str) -> Answer:
        process = self._process
        assert process
        assert process.stdin
        assert process.stdout
        self._watchdog.limit = seconds, self._time_out
        try:
            process.stdin.write(msgspec.json.encode(request) + b"\n")
            process.stdin.flush()
            while (answer := _decode(process.stdout.readline())).compiling is not None:
                self._watchdog.limit = None if answer.compiling else (seconds, self._time_out)
        except (OSError, msgspec.DecodeError):
            raise Forfeited(self._why_it_ended(process, seconds, task)) from None
        finally:
            self._watchdog.limit = None
        if answer.deed:
            raise Forfeited(Forfeit(answer.deed, answer.details, final=isinstance(request, Load)))
        return answer

    def _time_out(self) -> None:
        if process := self._process:
            self._timed_out = True
            kill_tree(process.pid)

    def _why_it_ended(self, process: subprocess.Popen[bytes], seconds: float, task: str) -> Forfeit:
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)
        stack = _own_frames(self._stacks.read_text("utf-8", "replace"), hung=self._timed_out)
        self.close()
        if self._timed_out:
            return too_slow(seconds, task, f"{stack}--move-seconds allows more.")
        return Forfeit(f"ended its process, which {exit_text(process.returncode)}", stack.strip())


def _finite(seconds: float) -> float | None:
    return None if seconds == inf else seconds


def _own_frames(dump: str, *, hung: bool) -> str:
    """Of `faulthandler`'s last dump, without the frames that led to the bot."""
    _, found, dump = dump.rpartition("Timeout (" if hung else "Fatal Python error")
    frames = [line for line in dump.splitlines() if line.startswith("  File ")] if found else []
    ours = ("nlk_lab", os.path.join("nlk_net", "bots", "instance.py"), "<frozen runpy>")
    own = [line for line in frames if not any(name in line for name in ours)]
    return "\n".join(["It was here, the latest call first:", *own, ""]) if own else ""

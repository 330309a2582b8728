"""An entrant as a worker sees it: a house bot, or a Python file in its own process."""

import os
import tempfile
from contextlib import suppress
from math import inf
from time import perf_counter
from typing import IO, Protocol

import msgspec
from msgspec.structs import replace

from nlk_lab.bots.loading import BadBot, load_bot
from nlk_lab.runner.bot_process import Answer, Ask, Load, NewGame, Prepare
from nlk_lab.runner.confinement import Confinement
from nlk_lab.runner.plan import Entrant, Plan, module_seed_for, seed_for, with_names
from nlk_lab.runner.results import Forfeit, Forfeited
from nlk_lab.runner.stack_timer import HANG_HEADING
from nlk_lab.runner.time_limits import MORE_TIME, START_SECONDS, too_slow
from nlk_net.bots.instance import BotInstance
from nlk_net.bots.turn import turn_in
from nlk_net.game import Move, Replay
from nlk_net.io.processes.blocking import Child
from nlk_net.io.processes.messages import ChildDied, ChildHung
from nlk_net.io.processes.tree import python_command
from nlk_server.embedding import DealSetup

_CRASH_HEADING = "Fatal Python error"  # `faulthandler` begins the dump of a crash with these words.
# Frames in these files lead to the bot, and are of no interest to its author.
_OUR_FRAMES = ("nlk_lab", os.path.join("nlk_net", "bots", "instance.py"), "<frozen runpy>")
_LONGEST_REASON = 200
_LONGEST_DETAILS = 20_000

_decode_answer = msgspec.json.Decoder(Answer).decode


class Contestant(Protocol):
    def start(self, setup: DealSetup, seat: int) -> None:
        """Get ready to play a game from this seat. Raises `Forfeited`."""

    def choose(self, replay: Replay) -> tuple[Move, float]:
        """Return a legal move, and the seconds that it took. Raises `Forfeited`."""

    def finish(self, replay: Replay, forfeiting_seat: int | None) -> None: ...

    def end_batch(self) -> None:
        """Forget everything, so that the next batch gives the same results on any worker."""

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
        game = replay.game
        if len(game.legal_moves) == 1:
            return game.legal_moves[0], 0
        start = perf_counter()
        move = self._instance.choose(turn_in(game, replay.events, self._instance.random))
        return move, perf_counter() - start

    def finish(self, replay: Replay, forfeiting_seat: int | None) -> None:
        pass

    def end_batch(self) -> None:
        pass

    def close(self) -> None:
        pass


class PythonBot:
    """A Python file in a process of its own. If that dies or hangs, the next game gets another."""

    def __init__(self, entrant: Entrant, plan: Plan, confinement: Confinement) -> None:
        self._entrant = entrant
        self._move_seconds = plan.move_seconds
        self._may_search = plan.limits.house_search
        # Only a sandbox can keep a bot from carrying something over, and only in a new process.
        self._restarts = plan.repeats_deals and plan.limits.sandbox
        self._confinement = confinement
        self._process: _BotProcess | None = None
        self._loaded = False
        self._new_game: NewGame | None = None  # It is kept until the bot has been told of the game.
        self._names: tuple[str, ...] = ()
        self._events_told = 0

    def start(self, setup: DealSetup, seat: int) -> None:
        if not self._loaded:
            assert self._entrant.file
            if not self._process and self._may_search and self._entrant.file.uses_compiled_search:
                # None of the bot's code has run yet, so this needs no clock.
                self._ask(Prepare(), inf, "to get ready")
            seconds = max(self._move_seconds, START_SECONDS)
            load = Load(self._entrant.file, _finite(seconds), self._may_search)
            self._ask(load, seconds, "to get ready")
            # A bot that is too large from the start must not pass by being quick.
            if forfeit := self._confinement.look_now():
                self.close()
                raise Forfeited(replace(forfeit, final=True))
            self._loaded = True
        self._new_game = NewGame(
            seed=seed_for(setup.secret, seat),
            module_seed=module_seed_for(setup.secret),
            rules=setup.rules,
            seconds=_finite(self._move_seconds),
        )
        self._names = setup.names
        self._events_told = 0

    def choose(self, replay: Replay) -> tuple[Move, float]:
        game = replay.game
        events = with_names(replay.events[self._events_told :], self._names)
        request = Ask(self._new_game, events, game.legal_moves, game.view(game.to_move))
        self._new_game = None
        self._events_told = len(replay.events)
        asked_at = perf_counter()
        answer = self._ask(request, self._move_seconds, "for a move")
        # The bot's own figure leaves out the messages' way, but it may be anything.
        seconds = min(max(answer.seconds, 0), perf_counter() - asked_at)
        if answer.move not in game.legal_moves:
            raise Forfeited(Forfeit("played an illegal move"))
        return answer.move, seconds

    def finish(self, replay: Replay, forfeiting_seat: int | None) -> None:
        pass

    def end_batch(self) -> None:
        self._loaded = False
        if self._restarts:
            self.close()

    def close(self) -> None:
        if self._process:
            self._process.close()
        self._process = None
        self._loaded = False

    def _ask(self, request: Prepare | Load | Ask, seconds: float, task: str) -> Answer:
        """Return the bot's answer, starting its process if need be. Raises `Forfeited`."""
        if not self._process:
            try:
                self._process = _BotProcess(self._confinement)
            except OSError as error:
                raise Forfeited(Forfeit("could not be started", str(error), final=True)) from None
        try:
            answer = self._process.ask(request, seconds)
        except ChildHung:
            forfeit = too_slow(seconds, task, self._process.stack(HANG_HEADING) + MORE_TIME)
        except ChildDied as death:
            stack = self._process.stack(_CRASH_HEADING)
            forfeit = Forfeit(f"ended its process, which {death}", stack.strip())
        except msgspec.DecodeError:
            forfeit = Forfeit("wrote to a pipe that is not its own")
        else:
            if answer.failure:
                is_final = isinstance(request, Load)
                raise Forfeited(
                    Forfeit(
                        answer.failure[:_LONGEST_REASON],
                        answer.details[-_LONGEST_DETAILS:],
                        final=is_final,
                    )
                )
            return answer
        self.close()
        raise Forfeited(forfeit)


class _BotProcess:
    """The worker's side of `bot_process.py`."""

    def __init__(self, confinement: Confinement) -> None:
        self._stack_file: IO[bytes]
        if confinement.is_sandbox:
            self._stack_file = tempfile.TemporaryFile()  # noqa: SIM115
            descriptors = [self._stack_file.fileno()]
            path = f"/proc/self/fd/{descriptors[0]}"
        else:
            self._stack_file = tempfile.NamedTemporaryFile(prefix="nlk-stack-")  # noqa: SIM115
            descriptors, path = [], self._stack_file.name
        output = "keep-output" if confinement.keeps_output else "drop-output"
        command = python_command("nlk_lab.runner.bot_process", path, output)
        try:
            self._child = confinement.start(Child, command, {}, descriptors)
        except OSError:
            self._stack_file.close()
            raise

    def ask(self, request: Prepare | Load | Ask, seconds: float) -> Answer:
        return _decode_answer(self._child.ask(msgspec.json.encode(request), seconds))

    def stack(self, heading: str) -> str:
        """Return the bot's own frames in the last dump with this heading, or an empty string."""
        dumps = self._stack_file.read().decode(errors="replace")
        if heading not in dumps:
            return ""
        frames = []
        for line in dumps.rpartition(heading)[2].splitlines():
            if line.startswith("  File ") and not any(name in line for name in _OUR_FRAMES):
                frames.append(line)
        if not frames:
            return ""
        return "\n".join(["It was here, the latest call first:", *frames, ""])

    def close(self) -> None:
        self._child.end()
        with suppress(FileNotFoundError):  # Except on Windows, the child has removed its name.
            self._stack_file.close()


def _finite(seconds: float) -> float | None:
    """Return None in place of infinity, which JSON lacks."""
    return None if seconds == inf else seconds

"""Has batches played in a worker process, and forfeits the game of a bot that stops it."""

import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import msgspec

from nlk_lab.arena.plan import Plan
from nlk_lab.arena.results import ArenaError, Forfeit, Result
from nlk_lab.arena.watchdog import Wait, Watchdog
from nlk_lab.processes import APART, exit_text, kill_group

START_SECONDS = 10
_POLL_SECONDS = 0.004
_LONGEST_POLL_SECONDS = 0.1  # a longer one means that the machine was asleep
_decode = msgspec.json.Decoder(Result).decode


class Supervisor(ExitStack):
    def __init__(self, plan: Plan, cancelled: Callable[[], bool] = lambda: False) -> None:
        super().__init__()
        self._plan = plan
        self._cancelled = cancelled
        folder = tempfile.TemporaryDirectory(prefix="nlk-arena-", ignore_cleanup_errors=True)
        self._folder = Path(self.enter_context(folder))
        self._results = self._folder / "results"
        self._watchdog = self.enter_context(closing(Watchdog(self._folder / "watchdog")))
        self._worker: subprocess.Popen[bytes] | None = None
        self.callback(self._stop_worker)

    def play(self, batch: range) -> Iterator[list[Result]]:
        """The batch's results in order, as they come. Raises `ArenaError`."""
        while batch and not self._cancelled():
            for results in self._until_forfeit(batch):
                batch = batch[len(results) :]
                yield results
        if self._plan.has_programs:
            self._stop_worker()  # with whatever its programs have started

    def _until_forfeit(self, batch: range) -> Iterator[list[Result]]:
        worker = self._send_batch(batch)
        unread, wait, waited = b"", None, 0.0
        with self._results.open("rb", buffering=0) as file:
            while batch and not self._cancelled():
                start = time.monotonic()
                time.sleep(_POLL_SECONDS)
                status, before, wait = worker.poll(), wait, self._watchdog.read()
                waited += min(time.monotonic() - start, _LONGEST_POLL_SECONDS)
                *lines, unread = (unread + file.readall()).split(b"\n")
                if lines or wait != before:
                    waited = 0
                if lines:
                    batch = batch[len(lines) :]
                    yield list(map(_decode, lines))
                elif forfeit := self._verdict(status, wait, waited):
                    assert wait
                    self._stop_worker()
                    result = Result.empty(batch[0], self._plan.seats)
                    result.loser, result.forfeit = wait.entrant, forfeit
                    yield [result]
                    return

    def _verdict(self, status: int | None, wait: Wait | None, waited: float) -> Forfeit | None:
        if status is not None:
            if wait is None:
                raise ArenaError(f"An arena process {exit_text(status)}. Is memory short?")
            return Forfeit(f"ended its process, which {exit_text(status)}")
        limit = max(self._plan.move_seconds, START_SECONDS if wait and wait.starting else 0)
        if wait is None or waited < limit:
            return None
        advice = "--move-seconds allows more."
        if wait.starting and self._plan.entrants[wait.entrant].command:
            advice = "It must connect to NLK_ADDRESS, join, and send `ready` before each game."
        task = "to get ready" if wait.starting else "for a move"
        return Forfeit(f"took over {limit:g} s {task}", advice)

    def _send_batch(self, batch: range) -> subprocess.Popen[bytes]:
        self._results.write_bytes(b"")
        self._worker = self._worker or subprocess.Popen(
            [
                sys.executable,
                "-Pm",
                "nlk_lab.arena.worker",
                self._folder / "watchdog",
                self._results,
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            env={**os.environ, "PYTHONHASHSEED": "0"},  # or the order of a bot's sets would vary
            **APART,
        )
        assert self._worker.stdin
        with suppress(OSError):  # its end is noticed soon
            self._worker.stdin.write(pickle.dumps((self._plan, batch)))
            self._worker.stdin.flush()
        return self._worker

    def _stop_worker(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            with suppress(OSError), worker:
                kill_group(worker.pid)
        self._watchdog.clear()

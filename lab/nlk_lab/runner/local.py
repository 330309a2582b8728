"""Playing batches on this machine."""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TypeAlias

import msgspec

from nlk_lab.processes import APART, exit_text, kill_tree
from nlk_lab.runner.plan import Batch, Plan
from nlk_lab.runner.results import Result, RunError

_WAKE_SECONDS = 0.2
_GOODBYE_SECONDS = 3
_decode = msgspec.json.Decoder(Result).decode

# A line of a worker's output. A blank one ends a batch, and an empty one the worker.
_News: TypeAlias = "queue.SimpleQueue[tuple[subprocess.Popen[bytes], bytes]]"


def cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


class LocalRunner:
    def __init__(self, plan: Plan, jobs: int | None) -> None:
        self._plan, self._jobs = plan, jobs or cores()
        self._workers: list[subprocess.Popen[bytes]] = []
        self._news: _News = queue.SimpleQueue()

    def play(self, batches: Iterable[Batch]) -> Iterator[list[Result]]:
        """Results in any order; none, now and then, to show that time passes."""
        waiting, idle, busy = iter(batches), self._workers.copy(), 0
        while True:
            while busy < self._jobs and (batch := next(waiting, None)):
                _send(idle.pop() if idle else self._start(), batch)
                busy += 1
            if not busy:
                return
            try:
                worker, line = self._news.get(timeout=_WAKE_SECONDS)
            except queue.Empty:
                yield []
                continue
            if not line.endswith(b"\n"):
                raise RunError(f"A worker process {exit_text(worker.wait())}. Is memory short?")
            if line == b"\n":
                idle.append(worker)
                busy -= 1
            else:
                yield [_decode(line)]

    def close(self) -> None:
        """A worker whose input ends takes its entrants with it."""
        for worker in self._workers:
            with suppress(OSError):
                assert worker.stdin
                worker.stdin.close()
        for worker in self._workers:
            try:
                worker.wait(_GOODBYE_SECONDS)
            except subprocess.TimeoutExpired:
                kill_tree(worker.pid)
                worker.wait()

    def _start(self) -> subprocess.Popen[bytes]:
        worker = subprocess.Popen(
            [sys.executable, "-Pm", "nlk_lab.runner.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONHASHSEED": "0"},  # or the order of a bot's sets would vary
            **APART,
        )
        self._workers.append(worker)
        threading.Thread(target=_read, args=(worker, self._news), daemon=True).start()
        _send(worker, self._plan)
        return worker


def _send(worker: subprocess.Popen[bytes], message: Plan | Batch) -> None:
    assert worker.stdin
    with suppress(OSError):  # its end is noticed soon
        worker.stdin.write(pickle.dumps(message))
        worker.stdin.flush()


def _read(worker: subprocess.Popen[bytes], news: _News) -> None:
    assert worker.stdout
    with worker.stdout:
        for line in worker.stdout:
            news.put((worker, line))
    news.put((worker, b""))

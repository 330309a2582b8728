"""The process that the bots run in: batches in on standard input, results out to a file."""

import os
import pickle
import queue
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO

import msgspec

from nlk_client.bots.bot import forbid_keyboard
from nlk_lab.arena.batch import Batch
from nlk_lab.arena.plan import Plan
from nlk_lab.arena.watchdog import Watchdog
from nlk_lab.processes import kill_group


def _work(watchdog: Watchdog, results: Path) -> None:
    batches: queue.SimpleQueue[tuple[Plan, range]] = queue.SimpleQueue()
    # Batches come on standard input, so bots get another in its place.
    pipe = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    forbid_keyboard()
    threading.Thread(target=_listen, args=(pipe, batches), daemon=True).start()
    while True:
        plan, batch = batches.get()
        with closing(Batch(plan, watchdog)) as table, results.open("ab", buffering=0) as file:
            for number in batch:
                file.write(msgspec.json.encode(table.play(number)) + b"\n")


def _listen(pipe: BinaryIO, batches: queue.SimpleQueue[tuple[Plan, range]]) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            batches.put(pickle.load(pipe))
    kill_group(os.getpid())  # the supervisor is gone


if __name__ == "__main__":
    watchdog_path, results_path = map(Path, sys.argv[1:])
    del sys.argv[1:]
    _work(Watchdog(watchdog_path), results_path)

"""The process that plays batches: they come in pickled, and results go out as JSON lines."""

import os
import pickle
import queue
import shutil
import sys
import tempfile
import threading
from contextlib import suppress
from typing import BinaryIO, NoReturn

import msgspec

from nlk_lab.processes import kill_children
from nlk_lab.runner.batch import BatchPlayer
from nlk_lab.runner.plan import Batch


def _work() -> None:
    # Programs inherit the standard streams, and must get neither of our pipes.
    pipe, results = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    for number in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), number)
    tempfile.tempdir = tempfile.mkdtemp(prefix="nlk-worker-")
    batches: queue.SimpleQueue[Batch] = queue.SimpleQueue()
    try:
        player = BatchPlayer(pickle.load(pipe))
        threading.Thread(target=_listen, args=(pipe, batches), daemon=True).start()
        while True:
            for result in player.play(batches.get()):
                results.write(msgspec.json.encode(result) + b"\n")
            results.write(b"\n")
    except (EOFError, pickle.UnpicklingError, BrokenPipeError):
        _end()


def _listen(pipe: BinaryIO, batches: queue.SimpleQueue[Batch]) -> None:
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            batches.put(pickle.load(pipe))
    _end()


def _end() -> NoReturn:
    """The run is over, or has been killed."""
    sys.stderr = None  # the other thread may yet trip over what is ended here
    kill_children()
    shutil.rmtree(tempfile.gettempdir(), ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    _work()

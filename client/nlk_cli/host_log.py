"""The host's output. A thread writes it, so a stuck terminal or a full pipe never stops a game."""

import logging
import os
import queue
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_MAX_WAITING_LINES = 10_000
_FLUSH_SECONDS = 1


class _Handler(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.lines: queue.Queue[str | None] = queue.Queue(_MAX_WAITING_LINES)
        self.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))

    def emit(self, record: logging.LogRecord) -> None:
        self.offer(self.format(record))

    def offer(self, line: str | None) -> None:
        with suppress(queue.Full):
            self.lines.put_nowait(line)

    def write_lines(self) -> None:
        # Its own unbuffered file: a thread stuck in `sys.stdout` would keep Python from exiting.
        if sys.stdout is None:
            return
        with suppress(OSError), open(os.dup(sys.stdout.fileno()), "wb", buffering=0) as out:
            while (line := self.lines.get()) is not None:
                out.write(f"{line}{os.linesep}".encode(sys.stdout.encoding, "backslashreplace"))


@contextmanager
def host_log() -> Iterator[Callable[[str], None]]:
    """Yields a function that prints a line with no time before it."""
    handler = _Handler()
    log = logging.getLogger("nlk_server")
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    writer = threading.Thread(target=handler.write_lines, daemon=True)
    writer.start()
    try:
        yield handler.offer
        log.info("The host has stopped.")
    finally:
        log.removeHandler(handler)
        handler.offer(None)
        writer.join(_FLUSH_SECONDS)

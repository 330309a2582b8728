"""The log of a host or a gateway.

Writing to a stuck terminal or a full pipe blocks, and that must never stop a game. So the lines go
into a queue, from which a thread writes them. When the queue is full, new lines are dropped.
"""

import logging
import os
import queue
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_MAX_WAITING_LINES = 10_000
_FLUSH_SECONDS = 1


class _QueueHandler(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._lines: queue.Queue[str | None] = queue.Queue(_MAX_WAITING_LINES)
        self.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))

    def emit(self, record: logging.LogRecord) -> None:
        self.offer(self.format(record))

    def offer(self, line: str | None) -> None:
        """Queue a line if there is room. None tells the writer to stop."""
        with suppress(queue.Full):
            self._lines.put_nowait(line)

    def write_lines(self, path: Path | None, encoding: str) -> None:
        if not (path or sys.stdout):
            return
        # The thread opens its own unbuffered file, because a thread that was stuck in `sys.stdout`
        # would keep Python from exiting.
        mode = "ab" if path else "wb"
        with suppress(OSError), open(path or os.dup(sys.stdout.fileno()), mode, buffering=0) as out:
            while (line := self._lines.get()) is not None:
                out.write(f"{line}{os.linesep}".encode(encoding, "backslashreplace"))


@contextmanager
def background_log(
    logger: str, encoding: str, path: Path | None = None
) -> Iterator[Callable[[str], None]]:
    """Write a logger's records to the standard output, or add them to the file at `path`.

    Yields a function that adds text to the log without a time in front of it.
    """
    handler = _QueueHandler()
    log = logging.getLogger(logger)
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    writer = threading.Thread(target=handler.write_lines, args=[path, encoding], daemon=True)
    writer.start()
    try:
        yield handler.offer
    finally:
        log.removeHandler(handler)
        handler.offer(None)
        writer.join(_FLUSH_SECONDS)

"""The host's output. A thread writes it, so a stuck terminal or a full pipe never stops a game."""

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


class _Handler(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.lines: queue.Queue[str | None] = queue.Queue(_MAX_WAITING_LINES)
        self.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))

    def emit(self, record: logging.LogRecord) -> None:
        self.offer(self.format(record))

    def offer(self, line: str | None) -> None:
        with suppress(queue.Full):
            self.lines.put_nowait(line)

    def write_lines(self, path: Path | None) -> None:
        if not (path or sys.stdout):
            return
        encoding = "utf-8" if path else sys.stdout.encoding
        # Its own unbuffered file: a thread stuck in `sys.stdout` would keep Python from exiting.
        with suppress(OSError), open(path or os.dup(sys.stdout.fileno()), "wb", buffering=0) as out:
            while (line := self.lines.get()) is not None:
                out.write(f"{line}{os.linesep}".encode(encoding, "backslashreplace"))


@contextmanager
def host_log(path: Path | None = None, name: str = "nlk_server") -> Iterator[Callable[[str], None]]:
    """To standard output, or to a file. Yields a function that adds a line with no time."""
    handler = _Handler()
    log = logging.getLogger(name)
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    writer = threading.Thread(target=handler.write_lines, args=[path], daemon=True)
    writer.start()
    try:
        yield handler.offer
    finally:
        log.removeHandler(handler)
        handler.offer(None)
        writer.join(_FLUSH_SECONDS)

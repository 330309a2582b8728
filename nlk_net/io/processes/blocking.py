"""Child processes for callers that block.

The arena asks a child for every move, so a message must cost next to nothing. The caller therefore
simply blocks on the pipe, with no time-out. One watchdog thread looks at all such waits many times
a second, and ends a wait that has lasted too long by killing the child's tree.
"""

import subprocess
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from math import inf

from nlk_net.io.processes.messages import (
    EXIT_SECONDS,
    ChildDied,
    ChildFailed,
    ChildHung,
    read_message,
    write_message,
)
from nlk_net.io.processes.tree import Tree

TICK_SECONDS = 0.02
# A tick that takes longer means that the machine was asleep or stalled, which is no child's fault.
_LONGEST_TICK_SECONDS = 0.2


def ticks(seconds: float) -> Iterator[None]:
    """Yield until the caller, who waits for a tick each time, has waited that long in all."""
    while seconds > 0:
        start = time.monotonic()
        yield
        seconds -= _tick_since(start)


def _tick_since(start: float) -> float:
    return min(time.monotonic() - start, _LONGEST_TICK_SECONDS)


class Process:
    """Any program, with all that it starts. Creating one starts it, or raises `OSError`."""

    _STREAMS = subprocess.DEVNULL  # for its input and output; it shares our standard error

    def __init__(
        self,
        command: Sequence[str],
        *,
        cwd: str | None = None,
        env: Mapping[str, str] | None = None,
    ) -> None:
        self._tree = Tree()
        try:
            self._popen: subprocess.Popen[bytes] = subprocess.Popen(
                command,
                stdin=self._STREAMS,
                stdout=self._STREAMS,
                cwd=cwd,
                env=env,
                **self._tree.popen_options,
            )
        except BaseException:
            self._tree.kill()
            raise
        try:
            self._tree.adopt(self._popen.pid)
        except BaseException:
            with self._popen:
                self._tree.kill()
                self._popen.kill()
            raise

    def poll(self) -> int | None:
        """Return the exit status, or None while the process runs."""
        return self._popen.poll()

    def end(self) -> int:
        """Kill the whole tree, and return the exit status. It is harmless to call this again."""
        self._tree.kill()
        return self._popen.wait()


class Child(Process):
    """A process that exchanges messages with us through its `Parent`."""

    _STREAMS = subprocess.PIPE

    def send(self, message: bytes) -> None:
        """Send a message. If the child has died, the next `receive` says so."""
        assert self._popen.stdin
        with suppress(OSError, ValueError):  # The pipe is broken, or `end` has closed it.
            write_message(self._popen.stdin, message)

    def receive(self, seconds: float = inf) -> bytes:
        """Return the child's next message. Raises `ChildDied` or `ChildHung`."""
        return self._exchange(None, seconds)

    def ask(self, question: bytes, seconds: float) -> bytes:
        """Send a message and return the next one, with one time limit for both."""
        return self._exchange(question, seconds)

    def end(self) -> int:
        status = super().end()
        for pipe in (self._popen.stdin, self._popen.stdout):
            assert pipe
            with suppress(OSError):  # Part of a message may be left unsent.
                pipe.close()
        return status

    def _exchange(self, question: bytes | None, seconds: float) -> bytes:
        assert self._popen.stdout
        wait = _Wait(self._popen, self._tree, seconds)
        _watchdog.watch(wait)
        try:
            if question is not None:
                self.send(question)
            return read_message(self._popen.stdout)
        except (EOFError, OSError, ValueError):
            pass
        finally:
            _watchdog.forget(wait)
        raise self._failure(wait, seconds)

    def _failure(self, wait: "_Wait", seconds: float) -> ChildFailed:
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(EXIT_SECONDS)
        status = self.end()
        if wait.timed_out:
            return ChildHung(seconds)
        return ChildDied(status)


class _Wait:
    """One wait for a message."""

    def __init__(self, popen: subprocess.Popen[bytes], tree: Tree, seconds: float) -> None:
        self._popen = popen
        self._tree = tree
        self._seconds_left = seconds
        self.timed_out = False

    def count(self, seconds: float) -> None:
        """Count some time against this wait, and end it if no message can be expected any more."""
        self._seconds_left -= seconds
        if self._popen.poll() is not None:
            # Something that the child has forked may be holding the pipe open.
            self._tree.kill()
        elif self._seconds_left <= 0:
            self.timed_out = True
            self._tree.kill()


class _Watchdog:
    def __init__(self) -> None:
        self._waits: set[_Wait] = set()
        self._lock = threading.Lock()
        self._running = False

    def watch(self, wait: _Wait) -> None:
        with self._lock:
            self._waits.add(wait)
            if not self._running:
                threading.Thread(target=self._run, name="watchdog", daemon=True).start()
                self._running = True

    def forget(self, wait: _Wait) -> None:
        with self._lock:
            self._waits.remove(wait)

    def _run(self) -> None:
        while True:
            with self._lock:
                earlier = self._waits.copy()
            start = time.monotonic()
            time.sleep(TICK_SECONDS)
            with self._lock:
                lasting = self._waits & earlier
                if not (self._waits or earlier):
                    self._running = False
                    return
            seconds = _tick_since(start)
            for wait in lasting:
                wait.count(seconds)


_watchdog = _Watchdog()

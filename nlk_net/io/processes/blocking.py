"""Child processes for callers that block.

The arena asks a child for every move, so a message must cost next to nothing. The caller therefore
simply blocks on the pipe, with no time-out. One watchdog thread looks at all children many times
a second, and ends a wait that has lasted too long by killing that child's tree.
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
    """Any program, with all that it starts. Creating one starts it, or raises `OSError`.

    It has no input. What it prints goes to the file descriptor `output`. With none, its standard
    output is dropped, and it shares our standard error.
    """

    _STREAMS = subprocess.DEVNULL

    def __init__(
        self,
        command: Sequence[str],
        *,
        cwd: str | None = None,
        env: Mapping[str, str] | None = None,
        output: int | None = None,
        pass_fds: Sequence[int] = (),
    ) -> None:
        self._tree = Tree()
        is_captured = output is not None and self._STREAMS == subprocess.DEVNULL
        try:
            self._popen: subprocess.Popen[bytes] = subprocess.Popen(
                command,
                stdin=self._STREAMS,
                stdout=output if is_captured else self._STREAMS,
                stderr=output,
                pass_fds=pass_fds,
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

    @property
    def pid(self) -> int:
        return self._popen.pid

    def kill(self) -> None:
        """Kill the whole tree, and leave the rest to `end`. Any thread may call this."""
        self._tree.kill()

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

    def __init__(
        self,
        command: Sequence[str],
        *,
        cwd: str | None = None,
        env: Mapping[str, str] | None = None,
        output: int | None = None,
        pass_fds: Sequence[int] = (),
    ) -> None:
        super().__init__(command, cwd=cwd, env=env, output=output, pass_fds=pass_fds)
        assert self._popen.stdin
        assert self._popen.stdout
        self._input = self._popen.stdin
        self._output = self._popen.stdout
        # The caller's thread writes only these two, so that a wait needs no lock.
        self._wait_number = 0
        self._time_limit: float | None = None  # It is set only during a wait.
        # The watchdog's thread writes only these.
        self._timed_wait_number = 0
        self._seconds_waited = 0.0
        self._timed_out = False
        _watchdog.watch(self)

    def send(self, message: bytes) -> None:
        """Send a message. If the child has died, the next `receive` says so."""
        try:
            write_message(self._input, message)
        except (OSError, ValueError):  # The pipe is broken, or `end` has closed it.
            return

    def receive(self, seconds: float = inf) -> bytes:
        """Return the child's next message. Raises `ChildDied` or `ChildHung`."""
        return self.ask(None, seconds)

    def ask(self, question: bytes | None, seconds: float) -> bytes:
        """Send a message, if one is given, and return the next one, all within one time limit."""
        self._wait_number += 1
        self._time_limit = seconds
        try:
            if question is not None:
                self.send(question)
            return read_message(self._output)
        except (EOFError, OSError, ValueError):
            pass
        finally:
            self._time_limit = None
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(EXIT_SECONDS)
        status = self.end()
        if self._timed_out:
            raise ChildHung(seconds)
        raise ChildDied(status)

    def end(self) -> int:
        _watchdog.forget(self)
        status = super().end()
        for pipe in (self._input, self._output):
            with suppress(OSError):  # Part of a message may be left unsent.
                pipe.close()
        return status

    def _count_tick(self, seconds: float) -> None:
        """Count a tick against the current wait, and end it if no message is to be expected."""
        limit = self._time_limit
        if limit is None:
            return
        if self._timed_wait_number != self._wait_number:
            # This wait began during the tick, which therefore does not count.
            self._timed_wait_number = self._wait_number
            self._seconds_waited = 0
            return
        self._seconds_waited += seconds
        if self.poll() is not None:
            # Something that the child has forked may be holding the pipe open.
            self._tree.kill()
        elif self._seconds_waited >= limit:
            self._timed_out = True
            self._tree.kill()


class _Watchdog:
    """A watchdog times the children's waits, in a thread that runs while there is a child."""

    def __init__(self) -> None:
        self._children: set[Child] = set()
        self._lock = threading.Lock()
        self._running = False

    def watch(self, child: Child) -> None:
        with self._lock:
            self._children.add(child)
            if not self._running:
                threading.Thread(target=self._run, name="watchdog", daemon=True).start()
                self._running = True

    def forget(self, child: Child) -> None:
        with self._lock:
            self._children.discard(child)

    def _run(self) -> None:
        while True:
            start = time.monotonic()
            time.sleep(TICK_SECONDS)
            seconds = _tick_since(start)
            with self._lock:
                children = list(self._children)
                if not children:
                    self._running = False
                    return
            for child in children:
                child._count_tick(seconds)


_watchdog = _Watchdog()

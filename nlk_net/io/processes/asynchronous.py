"""Child processes for trio. Whatever may block, such as listing a tree, is done in a thread."""

import pickle
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Self, TypeVar

import trio

from nlk_net.io.processes.messages import (
    EXIT_SECONDS,
    HEADER_BYTES,
    ChildDied,
    ChildFailed,
    ChildHung,
    length_in,
    with_header,
)
from nlk_net.io.processes.tree import Tree, python_command

T = TypeVar("T")

WORKER_COMMAND = python_command("nlk_net.io.processes.calls")
# A time limit is waited out in this many parts. If we are suspended, that uses up only one of them.
_PARTS_OF_A_LIMIT = 10


class Process:
    """Any program, with all that it starts. As a context manager, it is ended with the block."""

    def __init__(self, process: trio.Process, tree: Tree) -> None:
        self._process = process
        self._tree = tree

    @classmethod
    async def start_program(cls, command: Sequence[str], env: Mapping[str, str]) -> Self:
        """Start a program with no input, and keep all its output to be read. Raises `OSError`."""
        return await cls._start(
            command,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    @classmethod
    async def _start(
        cls, command: Sequence[str], *, low_priority: bool = False, **options: Any
    ) -> Self:
        tree = await trio.to_thread.run_sync(partial(Tree, low_priority=low_priority))
        try:
            process = await trio.lowlevel.open_process(command, **options, **tree.popen_options)
        except BaseException:
            tree.kill()
            raise
        started = cls(process, tree)
        try:
            tree.adopt(process.pid)
        except BaseException:
            process.kill()
            await started.end()
            raise
        return started

    @property
    def pid(self) -> int:
        return self._process.pid

    async def read_output(self) -> bytes:
        """Return some of what the process has printed, or nothing once no more can come."""
        stream = self._process.stderr or self._process.stdout
        assert stream
        try:
            return bytes(await stream.receive_some())
        except trio.ClosedResourceError:
            return b""

    def poll(self) -> int | None:
        """Return the exit status, or None while the process runs."""
        return self._process.poll()

    async def wait(self) -> int:
        """Wait for the process to end, and return its exit status."""
        return await self._process.wait()

    async def end(self) -> int:
        """Kill the whole tree, even if cancelled, and return the exit status."""
        with trio.CancelScope(shield=True):
            await trio.to_thread.run_sync(self._tree.kill)
            status = await self._process.wait()
            for stream in (self._process.stdin, self._process.stdout, self._process.stderr):
                if stream:
                    await stream.aclose()
        return status

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_error: object) -> None:
        await self.end()


class Child(Process):
    """A process that exchanges messages with us through its `Parent`. One task may use it at once.

    A call that is cancelled may leave half a message in a pipe, so only `end` may follow it.
    """

    def __init__(self, process: trio.Process, tree: Tree) -> None:
        super().__init__(process, tree)
        self._unread = bytearray()

    @classmethod
    async def start(
        cls, command: Sequence[str], *, low_priority: bool = False, keep_errors: bool = False
    ) -> Self:
        """Start a child, or raise `OSError`.

        It shares our standard error, unless `keep_errors` keeps that for `read_output`.
        """
        return await cls._start(
            command,
            low_priority=low_priority,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if keep_errors else None,
        )

    async def receive(self, seconds: float) -> bytes:
        """Return the child's next message. Raises `ChildDied` or `ChildHung`."""
        return await self._exchange(None, seconds)

    async def send(self, message: bytes) -> None:
        """Send a message that has no answer. Another task may be in `receive` meanwhile.

        If the child has died, that task finds out.
        """
        assert self._process.stdin
        with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
            await self._process.stdin.send_all(with_header(message))

    async def ask(self, question: bytes, seconds: float) -> bytes:
        """Send a message and return the next one, with one time limit for both."""
        return await self._exchange(question, seconds)

    async def _exchange(self, question: bytes | None, seconds: float) -> bytes:
        message: bytes | None = None
        timed_out = True
        async with trio.open_nursery() as nursery:
            nursery.start_soon(_cancel_after, seconds, nursery.cancel_scope)
            with suppress(EOFError, trio.BrokenResourceError, trio.ClosedResourceError):
                if question is not None:
                    assert self._process.stdin
                    await self._process.stdin.send_all(with_header(question))
                header = await self._read(HEADER_BYTES)
                message = await self._read(length_in(header))
            timed_out = False
            nursery.cancel_scope.cancel()
        if message is not None:
            return message
        if timed_out:
            await self.end()
            raise ChildHung(seconds)
        with trio.move_on_after(EXIT_SECONDS):
            await self.wait()
        raise ChildDied(await self.end())

    async def _read(self, length: int) -> bytes:
        assert self._process.stdout
        while len(self._unread) < length:
            data = await self._process.stdout.receive_some()
            if not data:
                raise EOFError
            self._unread += data
        wanted = bytes(self._unread[:length])
        del self._unread[:length]
        return wanted


async def _cancel_after(seconds: float, scope: trio.CancelScope) -> None:
    for _ in range(_PARTS_OF_A_LIMIT):
        await trio.sleep(seconds / _PARTS_OF_A_LIMIT)
    scope.cancel()


class Worker:
    """A worker calls functions in a child, one at a time.

    The child is started by the first call, and again by the first call after it has failed. As a
    context manager, the worker ends its child with the block.
    """

    def __init__(self, seconds: float, *, low_priority: bool = False) -> None:
        """Make a worker whose calls may each take at most `seconds`."""
        self._seconds = seconds
        self._low_priority = low_priority
        self._child: Child | None = None

    async def call(self, function: Callable[..., T], *arguments: object) -> T:
        """Return `function(*arguments)`, or raise what it raises. All of these must pickle.

        Raises `ChildFailed` if the child cannot be started, dies or hangs.
        """
        question = pickle.dumps((function, arguments))
        if not self._child:
            try:
                self._child = await Child.start(WORKER_COMMAND, low_priority=self._low_priority)
            except OSError as error:
                raise ChildFailed(f"could not be started ({error})") from None
        try:
            answer = await self._child.ask(question, self._seconds)
        except BaseException:
            # This includes being cancelled, after which the next call would get this one's answer.
            await self._end_child()
            raise
        result: T
        result, exception = pickle.loads(answer)
        if exception:
            raise exception
        return result

    async def _end_child(self) -> None:
        child, self._child = self._child, None
        if child:
            await child.end()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_error: object) -> None:
        await self._end_child()

"""The messages between a parent and its child, and how waiting for one can fail.

A message is its length in four bytes, followed by that many bytes.
"""

import os
from collections.abc import Iterator
from typing import IO

HEADER_BYTES = 4
# Text that was printed into the pipe by mistake reads as a length above this.
_MAX_BYTES = 1 << 27
# A child whose pipe has closed gets this long to exit by itself, so that its own status is known.
EXIT_SECONDS = 1


class ChildFailed(Exception):
    """No message will come, and the tree has been ended. The text follows the child's name."""


class ChildDied(ChildFailed):
    def __init__(self, status: int) -> None:
        super().__init__(exit_text(status))


class ChildHung(ChildFailed):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"said nothing for {seconds:g} seconds")


def exit_text(status: int) -> str:
    """Return how a process ended, such as "exited with status 3"."""
    if status < 0:
        return f"was killed by signal {-status}"
    return f"exited with status {status}"


def with_header(message: bytes) -> bytes:
    return len(message).to_bytes(HEADER_BYTES) + message


def length_in(header: bytes) -> int:
    """Return the length that a header announces. Raises `EOFError` if no message can follow."""
    length = int.from_bytes(header)
    if len(header) < HEADER_BYTES or length > _MAX_BYTES:
        raise EOFError
    return length


def read_message(pipe: IO[bytes]) -> bytes:
    """Wait for the next message in a buffered pipe, and return it. Raises `EOFError`."""
    length = length_in(pipe.read(HEADER_BYTES))
    message = pipe.read(length)
    if len(message) < length:
        raise EOFError
    return message


def write_message(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(with_header(message))
    pipe.flush()


class Parent:
    """A child's end of the pipes. A child makes one as it starts.

    It takes over the standard input and output, and leaves the null device in their place. So
    nothing that the child prints, reads or starts can disturb the messages.

    When the parent has gone, sending or receiving ends this process, without waiting for threads.
    """

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        null = os.open(os.devnull, os.O_RDWR)
        os.dup2(null, 0)
        os.dup2(null, 1)
        os.close(null)

    def send(self, message: bytes) -> None:
        try:
            write_message(self._output, message)
        except OSError:
            os._exit(0)

    def receive(self) -> bytes:
        try:
            return read_message(self._input)
        except (EOFError, OSError):
            os._exit(0)

    def __iter__(self) -> Iterator[bytes]:
        while True:
            yield self.receive()

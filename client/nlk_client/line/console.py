"""Where the line client prints, and where its lines come from."""

import codecs
import os
import sys
from abc import ABC, abstractmethod
from collections import deque
from typing import NamedTuple

import click
import trio

from nlk_client.text.style import Style

MAX_LINE = 4096  # No command is this long, so the rest of a line is dropped.


class Line(NamedTuple):
    text: str
    question: object  # This question was open when typing began.


class Console(ABC):
    """A console prints and reads lines. Its `question` is whatever the next line would answer."""

    def __init__(self, style: Style, *, interactive: bool) -> None:
        self.style = style
        self.interactive = interactive  # A person is typing, and not a script.
        self.question: object = None

    @abstractmethod
    def show(self, *lines: str) -> None: ...

    @abstractmethod
    async def read(self) -> Line | None:
        """Return the next line, or None at the end of input."""

    def status(self, text: str) -> None:  # noqa: B027
        """Show a text that the next one replaces. A console that cannot do so leaves it out."""

    def ring(self) -> None:
        click.echo("\a", nl=False)

    def ask(self, question: object, prompt: str = "") -> None:
        """Open a question, or with None close it."""
        self.question = question
        if prompt:
            self.show(prompt)


class StreamConsole(Console):
    """A console that reads and prints whole lines, and never moves the cursor."""

    def __init__(self, style: Style, *, interactive: bool) -> None:
        super().__init__(style, interactive=interactive)
        encoding = sys.stdin.encoding if sys.stdin else "ascii"
        if codecs.lookup(encoding).name == "utf-8":
            encoding = "utf-8-sig"  # PowerShell begins a pipe with a byte order mark.
        self._decoder = codecs.getincrementaldecoder(encoding)(errors="replace")
        self._lines: deque[Line] = deque()
        self._partial = ""

    def show(self, *lines: str) -> None:
        for line in lines:
            click.echo(self.style.text(line))

    async def read(self) -> Line | None:
        await trio.lowlevel.checkpoint()
        while not self._lines:
            data = await trio.to_thread.run_sync(_read_stdin, abandon_on_cancel=True)
            if not data:
                if not self._partial:
                    return None
                data = b"\n"  # The last line of the input has no line break.
            text = self._partial + self._decoder.decode(data)
            *lines, self._partial = (line[:MAX_LINE] for line in text.split("\n"))
            self._lines.extend(Line(line.strip("\r"), self.question) for line in lines)
        return self._lines.popleft()


def _read_stdin() -> bytes:
    # A thread that is left waiting in `sys.stdin.read` would hold a lock that Python needs to exit.
    try:
        return os.read(sys.stdin.fileno(), 4096) if sys.stdin else b""
    except OSError:
        return b""

"""A console for a person at a terminal.

It echoes keys itself, so that news can go above a half-typed line without spoiling it. The cursor
moves only by carriage returns, which every terminal and screen reader copes with.
"""

import os
import re
import shutil
import signal
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click
import trio
from prompt_toolkit.input import Input, create_input
from prompt_toolkit.keys import Keys

from nlk_client.errors import ClientError
from nlk_client.i18n import tr
from nlk_client.line.console import MAX_LINE, Console, Line
from nlk_client.text.style import RED_CARD, Style, width
from nlk_client.text.tables import PASTE_CUT
from nlk_net.protocol.limits import MAX_CHAT
from nlk_net.text import harmless

_MIN_TYPING_ROOM = 12
_MARK_PASTES = "\x1b[?2004h"
_STOP_MARKING_PASTES = "\x1b[?2004l"


class TerminalConsole(Console):
    def __init__(self, style: Style, keyboard: Input) -> None:
        super().__init__(style, interactive=True)
        self._keyboard = keyboard
        self._keys: deque[Keys | str] = deque()
        self._last_key: Keys | str = ""
        self._coloured = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self._prompt = "> "
        self._typed = ""
        self._begun_under: object = None
        self._drawn = ""

    def show(self, *lines: str) -> None:
        self.draw("")
        for line in lines:
            self._write(self.style.text(line) + "\n")
        self._redraw()

    def ask(self, question: object, prompt: str = "") -> None:
        self.question = question
        self._prompt = f"{prompt} > " if prompt else "> "
        self._redraw()

    def status(self, text: str) -> None:
        self.ask(self.question, text)

    async def read(self) -> Line | None:
        while True:
            previous, key = self._last_key, await self._next_key()
            self._last_key = key
            if not self._typed:
                self._begun_under = self.question
            if key == Keys.ControlC or (key == Keys.ControlD and not self._typed):
                return Line("quit", None)
            # Enter may come as a carriage return, a line feed, or the one after the other.
            if key == Keys.ControlM or (key == Keys.ControlJ and previous != Keys.ControlM):
                return self._finish_line()
            if key == Keys.ControlZ:
                self._suspend()
            self._edit(key)
            self._redraw()

    async def _next_key(self) -> Keys | str:
        while not self._keys:
            if self._keyboard.closed:
                raise ClientError.say("The terminal was closed.")
            await _wait_for_keys(self._keyboard)
            for press in self._keyboard.read_keys():
                if press.key == Keys.BracketedPaste:
                    self._keys.extend(self._as_one_line(press.data))
                else:
                    self._keys.append(press.key)
        return self._keys.popleft()

    def _finish_line(self) -> Line:
        line = Line(self._typed, self._begun_under)
        self._typed = ""
        if line.text or self.question is not None:
            self.show(self._prompt + line.text)
        return line

    def draw(self, text: str) -> None:
        """Make the bottom line read `text`."""
        if text.startswith(self._drawn):
            self._write(text[len(self._drawn) :])
        else:
            self._write("\r" + " " * min(width(self._drawn), _room()) + "\r" + text)
        self._drawn = text

    def mark_pastes(self, on: bool) -> None:
        """Have the terminal mark pastes, so that a pasted line break is not taken for Enter."""
        if os.environ.get("TERM") != "dumb":
            click.echo(_MARK_PASTES if on else _STOP_MARKING_PASTES, nl=False)

    def _as_one_line(self, pasted: str) -> str:
        text = harmless(" ".join(pasted.split()))
        if len(text) > MAX_CHAT:
            self.show(tr(PASTE_CUT, n=MAX_CHAT))
        return text[:MAX_CHAT]

    def _suspend(self) -> None:
        if sys.platform != "win32":
            self.draw("")
            self.mark_pastes(False)
            with self._keyboard.cooked_mode():
                os.kill(os.getpid(), signal.SIGTSTP)
            self.mark_pastes(True)

    def _edit(self, key: Keys | str) -> None:
        if key == Keys.Backspace:
            self._typed = self._typed[:-1]
        elif key == Keys.ControlU:
            self._typed = ""
        elif key == Keys.ControlW:
            self._typed = re.sub(r"\S*\s*$", "", self._typed)
        elif not isinstance(key, Keys) and len(self._typed) < MAX_LINE:
            self._typed += key

    def _redraw(self) -> None:
        # The line must not wrap, or a carriage return could not get back to its start.
        room = _room()
        prompt = self.style.text(self._prompt)
        if width(prompt) + _MIN_TYPING_ROOM > room:
            prompt = "> "
        typed = self.style.text(self._typed[-room:])
        while typed and width(prompt + typed) > room:
            typed = typed[1:]
        self.draw(prompt + typed)

    def _write(self, text: str) -> None:
        if self._coloured:
            text = RED_CARD.sub(lambda card: click.style(card[0], fg="red"), text)
        click.echo(text, nl=False)


def _room() -> int:
    return max(1, shutil.get_terminal_size().columns - 1)


async def _wait_for_keys(keyboard: Input) -> None:
    if sys.platform == "win32":
        # On Windows trio can wait only for sockets, and reading keys does not block, so we poll.
        await trio.sleep(0.02)
    else:
        await trio.lowlevel.wait_readable(keyboard.fileno())


@contextmanager
def open_terminal(style: Style) -> Iterator[TerminalConsole]:
    keyboard = create_input()
    console = TerminalConsole(style, keyboard)
    with keyboard.raw_mode():
        try:
            console.mark_pastes(True)
            yield console
        finally:
            with suppress(OSError):  # The window may have been closed.
                console.draw("")
                console.mark_pastes(False)

"""A grid of character cells, and what a click on each one means.

A cell holds a string. That is one character with any marks that combine with it, or nothing if
the cell is covered by the right half of a wide character. So a row's strings, joined, always fill
exactly the row's width on a terminal.
"""

from typing import NamedTuple

from wcwidth import wcwidth

from nlk_client.screen.frame import Target
from nlk_net.text import harmless

# Terminals disagree on how wide a joiner or an emoji selector makes the character before it.
_DROP_JOINERS_AND_SELECTORS = str.maketrans("", "", "\u200d\ufe0f")
_RIGHT_HALF = ""  # The second cell of a wide character holds no text.


class Ink(NamedTuple):
    colour: str
    paper: str | None = None  # The paper is the background. None keeps the one that is there.
    bold: bool = False
    reverse: bool = False


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    def centred(self, width: int, height: int) -> "Box":
        """Return a box of the given size in the middle of this one."""
        x, y = self.x + (self.width - width) // 2, self.y + (self.height - height) // 2
        return Box(x, y, width, height)


def cells(text: str) -> list[str]:
    """Return one string for each cell that the text takes."""
    if text.isascii() and text.isprintable():
        return list(text)
    row: list[str] = []
    for char in harmless(text).translate(_DROP_JOINERS_AND_SELECTORS):
        width = wcwidth(char)
        if width == 1:
            row.append(char)
        elif width == 2:
            row += [char, _RIGHT_HALF]
        elif row:
            # A combining mark joins the character before it.
            previous = -2 if row[-1] == _RIGHT_HALF else -1
            row[previous] += char
    return row


def clip(text: str, room: int) -> str:
    """Return the text, cut short with an ellipsis if it takes more than `room` cells."""
    row = cells(text)
    if len(row) <= room:
        return "".join(row)
    end = max(0, room - 1)
    if row[end] == _RIGHT_HALF:
        end -= 1
    return "".join(row[:end]) + "…"


class Canvas:
    """The cells of a screen, each with its ink. Whatever is put outside them is dropped."""

    def __init__(self, width: int, height: int, ink: Ink) -> None:
        self.width, self.height = width, height
        self.text = [[" "] * width for _ in range(height)]
        self.inks = [[ink] * width for _ in range(height)]
        self.targets: list[tuple[Box, Target]] = []

    def __str__(self) -> str:
        return "\n".join("".join(row).rstrip() for row in self.text)

    def fill(self, box: Box, ink: Ink) -> None:
        for y in range(box.y, box.bottom):
            self.put(box.x, y, " " * box.width, ink)

    def put(self, x: int, y: int, text: str, ink: Ink) -> int:
        """Write the text from column `x` of row `y`, and return the column after it."""
        row = cells(text)
        start, end = max(0, x), min(self.width, x + len(row))
        if 0 <= y < self.height and start < end:
            line = self.text[y]
            # Where we cover half of a wide character, its other half becomes a space.
            if line[start] == _RIGHT_HALF:
                line[start - 1] = " "
            if end < self.width and line[end] == _RIGHT_HALF:
                line[end] = " "
            line[start:end] = row[start - x : end - x]
            # So does what is left of a wide character of ours that an edge cuts in two.
            if line[start] == _RIGHT_HALF:
                line[start] = " "
            if end - x < len(row) and row[end - x] == _RIGHT_HALF:
                line[end - 1] = " "
            self._set_ink(y, start, end, ink)
        return x + len(row)

    def _set_ink(self, y: int, start: int, end: int, ink: Ink) -> None:
        inks = self.inks[y]
        if ink.paper:
            inks[start:end] = [ink] * (end - start)
        else:
            on_old_paper = {old: ink._replace(paper=old.paper) for old in set(inks[start:end])}
            inks[start:end] = [on_old_paper[old] for old in inks[start:end]]

    def put_centred(self, box: Box, y: int, text: str, ink: Ink) -> None:
        text = clip(text, box.width)
        self.put(box.x + (box.width - len(cells(text))) // 2, y, text, ink)

    def on_click(self, box: Box, target: Target) -> None:
        self.targets.append((box, target))

    def target_at(self, x: int, y: int) -> Target | None:
        """Return what a click on a cell does, or None. Of overlapping boxes, the latest wins."""
        for box, target in reversed(self.targets):
            if box.x <= x < box.right and box.y <= y < box.bottom:
                return target
        return None

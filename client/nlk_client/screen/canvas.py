"""A grid of character cells, and what a click on each one means."""

from typing import NamedTuple

from wcwidth import wcwidth

from nlk_client.scene.actions import Action
from nlk_net.text import harmless

# Terminals disagree on how wide these make the character before them.
_UNSURE = {0x200D: None, 0xFE0F: None}


class Ink(NamedTuple):
    colour: str
    paper: str | None = None  # None keeps what is behind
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
        x, y = self.x + (self.width - width) // 2, self.y + (self.height - height) // 2
        return Box(x, y, width, height)


def cells(text: str) -> list[str]:
    """One string per cell. A wide character is followed by an empty one."""
    if text.isascii() and text.isprintable():
        return list(text)
    row: list[str] = []
    for char in harmless(text).translate(_UNSURE):
        if (size := wcwidth(char)) > 0:
            row += [char, ""][:size]
        elif row:
            row[-1 if row[-1] else -2] += char
    return row


def clip(text: str, room: int) -> str:
    row = cells(text)
    if len(row) <= room:
        return "".join(row)
    end = max(0, room - 1)
    return "".join(row[: end if row[end] else end - 1]) + "…"


class Canvas:
    """Whatever falls outside it is dropped."""

    def __init__(self, width: int, height: int, ink: Ink) -> None:
        self.width, self.height = width, height
        self.text = [[" "] * width for _ in range(height)]
        self.inks = [[ink] * width for _ in range(height)]
        self.targets: list[tuple[Box, Action]] = []

    def __str__(self) -> str:
        return "\n".join("".join(row).rstrip() for row in self.text)

    def fill(self, box: Box, ink: Ink) -> None:
        for y in range(box.y, box.bottom):
            self.put(box.x, y, " " * box.width, ink)

    def put(self, x: int, y: int, text: str, ink: Ink) -> int:
        """Returns the column after the text."""
        row = cells(text)
        start, end = max(0, x), min(self.width, x + len(row))
        if 0 <= y < self.height and start < end:
            line, inks = self.text[y], self.inks[y]
            # No half of a wide character may be left, ours or the one that we cover.
            if line[start] == "":
                line[start - 1] = " "
            if end < self.width and line[end] == "":
                line[end] = " "
            line[start:end] = row[start - x : end - x]
            line[start] = line[start] or " "
            if end - x < len(row) and row[end - x] == "":
                line[end - 1] = " "
            if ink.paper:
                inks[start:end] = [ink] * (end - start)
            else:
                over = {old: ink._replace(paper=old.paper) for old in set(inks[start:end])}
                inks[start:end] = [over[old] for old in inks[start:end]]
        return x + len(row)

    def put_centred(self, box: Box, y: int, text: str, ink: Ink) -> None:
        text = clip(text, box.width)
        self.put(box.x + (box.width - len(cells(text))) // 2, y, text, ink)

    def on_click(self, box: Box, action: Action) -> None:
        self.targets.append((box, action))

    def action_at(self, x: int, y: int) -> Action | None:
        for box, action in reversed(self.targets):
            if box.x <= x < box.right and box.y <= y < box.bottom:
                return action
        return None

"""The Textual side that a game and a replay share: a widget that shows a scene, and its keys."""

import time
from functools import cache
from itertools import groupby
from typing import ClassVar

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from nlk_client.screen.canvas import Canvas, Ink
from nlk_client.screen.draw.paint import paint
from nlk_client.screen.scene import Scene
from nlk_client.text.notation import as_latin_keys

_FRAME_SECONDS = 1 / 30
_TICK_SECONDS = 0.25


@cache
def _style(ink: Ink) -> Style:
    return Style(color=ink.colour, bgcolor=ink.paper, bold=ink.bold, reverse=ink.reverse)


def key_name(event: events.Key) -> str:
    """The same for every keyboard layout and letter case."""
    if event.character and event.is_printable:
        return as_latin_keys(event.character.lower())
    return event.key


class TableView(Widget, can_focus=True):
    DEFAULT_CSS = "TableView { width: 100%; height: 100%; }"
    ALLOW_SELECT = False

    class Acted(Message):
        def __init__(self, action: str) -> None:
            super().__init__()
            self.action = action

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.scene = scene
        self._canvas: Canvas | None = None

    @property
    def canvas(self) -> Canvas:
        width, height = self.size
        if not self._canvas or (self._canvas.width, self._canvas.height) != (width, height):
            self.scene.now = time.monotonic()
            self._canvas = paint(self.scene, width, height)
        return self._canvas

    def redraw(self) -> None:
        self._canvas = None
        self.refresh()

    def render_line(self, y: int) -> Strip:
        canvas = self.canvas
        if y >= canvas.height:
            return Strip.blank(canvas.width)
        runs = groupby(zip(canvas.text[y], canvas.inks[y], strict=True), key=lambda cell: cell[1])
        return Strip(Segment("".join(text for text, _ in run), _style(ink)) for ink, run in runs)

    def on_mount(self) -> None:
        self.set_interval(_FRAME_SECONDS, self._next_frame)

    def on_key(self, event: events.Key) -> None:
        event.stop()
        self.post_message(self.Acted(f"key {key_name(event)}"))

    def on_click(self, event: events.Click) -> None:
        if event.button == 1 and (action := self.canvas.action_at(event.x, event.y)):
            self.post_message(self.Acted(action))

    def _next_frame(self) -> None:
        scene = self.scene
        clock_is_behind = time.monotonic() - scene.now > _TICK_SECONDS
        if scene.flying or (scene.deadline is not None and clock_is_behind):
            self.redraw()


class SceneApp(App[None]):
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = "TableView"
    # The second is Cyrillic: some terminals report the layout's own letter.
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c,ctrl+с", "quit", priority=True)]

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.title = "NLK"
        self.animation_level = "none"
        self.table_view = TableView(scene)

    def compose(self) -> ComposeResult:
        yield self.table_view

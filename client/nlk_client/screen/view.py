"""The Textual side that a game, the coach and a replay share: a widget that shows a frame."""

from collections.abc import Callable
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import ClassVar

from rich.console import RenderableType
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.strip import Strip
from textual.widget import Widget

from nlk_client.screen.canvas import Canvas, Ink
from nlk_client.screen.draw.paint import paint
from nlk_client.screen.frame import Frame, KeyPress, Target
from nlk_client.screen.terminal_input import tolerate_stray_bytes
from nlk_client.text.notation import as_latin_keys

_FRAME_SECONDS = 1 / 30
_TICK_SECONDS = 0.25  # A running clock is redrawn this often.


@cache
def _style(ink: Ink) -> Style:
    return Style(color=ink.colour, bgcolor=ink.paper, bold=ink.bold, reverse=ink.reverse)


class TableView(Widget, can_focus=True):
    """A widget that asks for a new frame after each `redraw`, and repaints while anything moves."""

    ALLOW_SELECT = False

    def __init__(self, make_frame: Callable[[], Frame], now: Callable[[], float]) -> None:
        super().__init__()
        self._make_frame = make_frame
        self._now = now
        self._frame: Frame | None = None
        self._canvas: Canvas | None = None

    @property
    def frame(self) -> Frame:
        if self._frame is None:
            self._frame = self._make_frame()
        return self._frame

    @property
    def canvas(self) -> Canvas:
        width, height = self.size
        if not self._canvas or (self._canvas.width, self._canvas.height) != (width, height):
            self.frame.now = self._now()
            self._canvas = paint(self.frame, width, height)
        return self._canvas

    def forget_frame(self) -> None:
        """Have the next painting use a new frame. This is safe to call from trio's side."""
        self._frame = self._canvas = None

    def redraw(self) -> None:
        self.forget_frame()
        self.refresh()

    def render_line(self, y: int) -> Strip:
        canvas = self.canvas
        if y >= canvas.height:
            return Strip.blank(canvas.width)
        segments = []
        row = zip(canvas.text[y], canvas.inks[y], strict=True)
        for ink, run in groupby(row, key=lambda cell: cell[1]):
            segments.append(Segment("".join(text for text, _ in run), _style(ink)))
        return Strip(segments)

    def on_mount(self) -> None:
        self.set_interval(_FRAME_SECONDS, self._animate_frame)

    def _animate_frame(self) -> None:
        frame = self.frame
        counts = frame.deadline is not None or frame.banner is not None
        clock_is_behind = counts and self._now() - frame.now > _TICK_SECONDS
        if frame.flying or clock_is_behind:
            self._canvas = None
            self.refresh()


class FrameApp(App[None]):
    """An app that fills the terminal with frames. A subclass makes them, and takes the input."""

    CSS_PATH = Path(__file__).with_name("screen.tcss")
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = "TableView"
    # The second key of each is Cyrillic, since some terminals report the layout's own letter.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c,ctrl+с", "quit", priority=True),
        Binding("ctrl+z,ctrl+я", "suspend_process", priority=True),
    ]

    def __init__(self, now: Callable[[], float] = lambda: 0) -> None:
        super().__init__()
        tolerate_stray_bytes()
        self.title = "NLK"
        self.animation_level = "none"
        self.table_view = TableView(self.make_frame, now)

    def make_frame(self) -> Frame:
        raise NotImplementedError

    async def act(self, target: Target) -> None:
        """Act on a key or a click that was meant for the table."""
        raise NotImplementedError

    async def take_key(self, key: str) -> bool:
        """Act on a key, or return False to leave it to the widget that has the focus."""
        if self.focused is not self.table_view:
            return False
        await self.act(KeyPress(key))
        return True

    def compose(self) -> ComposeResult:
        yield self.table_view

    def on_mount(self) -> None:
        # After `fg`, Textual leaves the screen blank until something changes.
        self.app_resume_signal.subscribe(self, lambda _: self.screen.refresh(layout=True))

    def panic(self, *renderables: RenderableType) -> None:
        """Exit with 1. After a crash of its input thread, Textual would exit as if we had quit."""
        self.exit(return_code=1)
        super().panic(*renderables)

    async def on_event(self, event: events.Event) -> None:
        # Keys are taken before they reach any widget's queue, so that they act in their order,
        # and each one meets the dialog that the one before it has opened.
        if isinstance(event, events.Key) and not event.is_forwarded:
            key = event.key
            if event.character and event.is_printable and key != "space":
                key = as_latin_keys(event.character.lower())
            if not key.startswith("ctrl+") and await self.take_key(key):
                return
        await super().on_event(event)

    async def on_click(self, event: events.Click) -> None:
        if event.widget is self.table_view and event.button == 1:
            target = self.table_view.canvas.target_at(event.screen_x, event.screen_y)
            if target:
                await self.act(target)

"""The Textual side that a game and a replay share: a widget that shows a scene, and its keys."""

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

from nlk_client.scene.actions import Action
from nlk_client.scene.scene import Scene
from nlk_client.screen.canvas import Canvas, Ink
from nlk_client.screen.draw.paint import paint
from nlk_client.screen.terminal_input import tolerate_stray_bytes
from nlk_client.text.notation import as_latin_keys

_FRAME_SECONDS = 1 / 30
_TICK_SECONDS = 0.25


@cache
def _style(ink: Ink) -> Style:
    return Style(color=ink.colour, bgcolor=ink.paper, bold=ink.bold, reverse=ink.reverse)


class TableView(Widget, can_focus=True):
    ALLOW_SELECT = False

    def __init__(self, scene: Scene, now: Callable[[], float]) -> None:
        super().__init__()
        self.scene = scene
        self._now = now
        self._canvas: Canvas | None = None

    @property
    def canvas(self) -> Canvas:
        width, height = self.size
        if not self._canvas or (self._canvas.width, self._canvas.height) != (width, height):
            self.scene.now = self._now()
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

    def _next_frame(self) -> None:
        scene = self.scene
        clock_is_behind = self._now() - scene.now > _TICK_SECONDS
        if scene.flying or (scene.deadline is not None and clock_is_behind):
            self.redraw()


class SceneApp(App[None]):
    CSS_PATH = Path(__file__).with_name("screen.tcss")
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = "TableView"
    KEYS: ClassVar[dict[str, Action]]
    # The second is Cyrillic: some terminals report the layout's own letter.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c,ctrl+с", "quit", priority=True),
        Binding("ctrl+z,ctrl+я", "suspend_process", priority=True),
    ]

    def __init__(self, scene: Scene, now: Callable[[], float] = float) -> None:
        super().__init__()
        tolerate_stray_bytes()
        self.title = "NLK"
        self.animation_level = "none"
        self.table_view = TableView(scene, now)

    def compose(self) -> ComposeResult:
        yield self.table_view

    def on_mount(self) -> None:
        # After `fg`, Textual leaves the screen blank until something changes.
        self.app_resume_signal.subscribe(self, lambda _: self.screen.refresh(layout=True))

    def panic(self, *renderables: RenderableType) -> None:
        """Textual would exit with 0 after a crash of its input thread, as if we had quit."""
        self.exit(return_code=1)
        super().panic(*renderables)

    async def act(self, action: Action | None) -> None:
        raise NotImplementedError

    async def on_event(self, event: events.Event) -> None:
        # Before any widget's queue, so that each key meets the dialog that the last one opened.
        if isinstance(event, events.Key) and not event.is_forwarded:
            key = event.key
            if event.character and event.is_printable and event.key != "space":
                key = as_latin_keys(event.character.lower())
                event.key = key if key.isalpha() else event.key  # for the dialogs' bindings
            if self.focused is self.table_view and not key.startswith("ctrl+"):
                return await self.act(self.KEYS.get(key))
        return await super().on_event(event)

    async def on_click(self, event: events.Click) -> None:
        on_table = event.widget is self.table_view and event.button == 1
        if on_table and (
            action := self.table_view.canvas.action_at(event.screen_x, event.screen_y)
        ):
            await self.act(action)

"""Everything that is shown, as plain data."""

import math
from collections import deque
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

from nlk_client.coach.board import Chart
from nlk_client.scene.actions import Action, Choice
from nlk_client.state.client import Verdict
from nlk_client.state.game import Aids, GameState
from nlk_client.text.style import Style
from nlk_net.game import Card
from nlk_net.game.events import Event
from nlk_net.protocol.replies import Prompt, TableInfo


class Flight(NamedTuple):
    """A card on its way. The game already has it where it lands."""

    card: Card
    source: int | str  # a seat, "talon" or "drawn"
    target: int | str
    start: float
    seconds: float


class Tone(StrEnum):
    PLAIN = auto()
    STRONG = auto()
    QUIET = auto()
    NOTICE = auto()
    TALK = auto()
    WARNING = auto()


class LogLine(NamedTuple):
    text: str
    tone: Tone = Tone.PLAIN


class Panel(NamedTuple):
    """A page of a review."""

    chart: Chart
    lines: list[str]


@dataclass
class Scene:
    style: Style = field(default_factory=lambda: Style("utf-8"))
    now: float = 0  # on trio's clock, like every time here
    table: TableInfo | None = None
    game: GameState | None = None
    verdict: Verdict | None = None
    aids: Aids = Aids.NONE

    waiting: int | None = None
    deadline: float | None = None  # of the move, or of the countdown
    flight: Flight | None = None
    latest: list[Event] = field(default_factory=list)  # what has just happened

    prompt: Prompt | None = None
    choices: list[Choice] = field(default_factory=list)
    selected: int = 0
    call: str = ""  # what the player is to do, when that is no move
    lesson: str = ""
    panel: Panel | None = None
    banner: str = ""
    invitation: str = ""
    web_address: str = ""
    keys: list[Choice] = field(default_factory=list)

    log: deque[LogLine] = field(default_factory=lambda: deque(maxlen=60))
    chat: deque[LogLine] = field(default_factory=lambda: deque(maxlen=60))
    chat_times: deque[float] = field(default_factory=lambda: deque(maxlen=10))  # of the latest
    chatting: bool = False

    @property
    def running(self) -> GameState | None:
        """The game, unless the table has moved on to the time between games."""
        return self.game if self.table is None or self.table.playing else None

    @property
    def open_hands(self) -> bool:
        return self.aids is not Aids.NONE

    @property
    def seconds_left(self) -> int | None:
        return None if self.deadline is None else max(0, math.ceil(self.deadline - self.now))

    @property
    def flying(self) -> Flight | None:
        flight = self.flight
        return flight if flight and self.now < flight.start + flight.seconds else None

    @property
    def chosen(self) -> Action | None:
        return self.choices[self.selected].action if self.choices else None

    def number_of(self, action: Action | None) -> int | None:
        return next((n for n, c in enumerate(self.choices, 1) if c.action == action), None)

    def step_selection(self, step: int) -> None:
        if self.choices:
            self.selected = (self.selected + step) % len(self.choices)

    def select(self, action: Action | None) -> None:
        """Or the first choice, if this is none of them."""
        self.selected = (self.number_of(action) or 1) - 1

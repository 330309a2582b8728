"""What is on the table now, and what the player is being asked, as plain data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol, TypeAlias

from nlk_client.coach.board import Chart
from nlk_client.i18n import Phrase, Words, tr
from nlk_client.model.controls import Button
from nlk_client.model.moments import Moment, moment_in
from nlk_client.model.notices import Aside, ChatLine, Notice, NoticeLog, Remark, TableNews
from nlk_client.session.searcher import SearchProgress
from nlk_client.state.client import Verdict
from nlk_client.state.game import Aids, GameState
from nlk_client.text.keys import key_name
from nlk_client.text.style import Style
from nlk_net.game import Move
from nlk_net.game.events import Event
from nlk_net.protocol.replies import Prompt, TableInfo

_TRAVEL_SHARE_OF_PACE = 0.8
_LONGEST_TRAVEL_SECONDS = 1.0

BannerKind: TypeAlias = Literal["offline", "stopped", "warning", "news"]


class Display(Protocol):
    """What the model needs of a presenter. No method may wait."""

    def redraw(self) -> None:
        """Draw again, since the scene or the dialog may have changed."""

    def tell(self, notice: Notice) -> None:
        """Show a new notice. A presenter that draws the scene's logs can ignore this."""

    def ring(self) -> None:
        """Ring the bell, which the player has asked for when it is their move."""


@dataclass(frozen=True, eq=False)
class Question:
    """A question of the coach's, which the action `answer` answers by a number from 0."""

    text: Words
    answers: Sequence[Words]
    default: int = 0  # Enter gives this answer.


@dataclass(frozen=True, eq=False)
class Panel:
    """A page of the coach's, with a chart if it is one of a review's own."""

    chart: Chart | None
    text: Phrase

    @property
    def lines(self) -> list[str]:
        return str(self.text).splitlines()


class TutorialProgress(NamedTuple):
    step: int  # Steps are counted from 0.
    steps: int


@dataclass(frozen=True)
class Banner:
    """A warning that stays for as long as its cause does, perhaps with a button that ends it."""

    kind: BannerKind
    text: str
    button: Button | None = None
    ends_at: float | None = None  # The banner counts down to this moment.
    other_button: Button | None = None  # It has no key, so a terminal does not show it.

    def time_left(self, now: float) -> str:
        """Return a sentence such as "1:58 left.", or "" if the banner does not count."""
        if self.ends_at is None:
            return ""
        minutes, seconds = divmod(_seconds_until(self.ends_at, now), 60)
        return tr("{time} left.", time=f"{minutes}:{seconds:02}")

    def with_time(self, now: float) -> str:
        return f"{self.text} {self.time_left(now)}".rstrip()

    def with_key(self, now: float) -> str:
        """Return the text for a terminal, which names the button's key."""
        if self.button is None:
            return self.with_time(now)
        return f"{self.with_time(now)} {key_name(self.button.key)}: {self.button.label}"


@dataclass
class Scene:
    """All that a presenter draws of a table or of the coach's board.

    `game` is the running game, or else the last one, and `verdict` judges its shuffle once it has
    ended. `waiting` is the seat to move, unless that is secret. `deadline` ends the time for the
    move, or the wait for the next game. Every time here is on trio's clock.
    """

    style: Style = field(default_factory=lambda: Style("utf-8"))
    now: float = 0  # A presenter sets this before it draws.

    table: TableInfo | None = None  # The coach's scene has none.
    own_name: str = ""
    game: GameState | None = None
    verdict: Verdict | None = None
    aids: Aids = Aids.NONE
    waiting: int | None = None
    deadline: float | None = None
    paused_at: float | None = None  # The time until `deadline` stands still from this moment.
    pause_ends_at: float | None = None

    # These events have just happened. Their cards travel for `travel_seconds` from `travel_start`.
    latest: list[Event] = field(default_factory=list)
    travel_start: float = 0
    travel_seconds: float = 0
    moment: Moment | None = None  # It is the latest, and stays here until the next.

    prompt: Prompt | None = None
    forced_after: float | None = None  # The prompt's only move is made after this many seconds.
    suggested: Move = ""  # The usual move for the prompt is suggested, until a hint replaces it.
    hints_given: int = 0  # It rises at each hint, even if the suggestion stays the same.
    hinted_prompt: Prompt | None = None  # The latest hint was for this prompt.
    offers_hint: bool = False  # The coach's prompt may have one.
    question: Question | None = None
    progress: SearchProgress | None = None
    panel: Panel | None = None
    # This is also in the log, but stays in view, whole, until the player does something.
    warning: Phrase | None = None
    lesson: Phrase | None = None
    tutorial: TutorialProgress | None = None

    banner: Banner | None = None
    invitation: str = ""  # Friends join with this command.
    web_address: str = ""  # This link leads to the table, through the page.

    notices: NoticeLog[Notice] = field(default_factory=NoticeLog)
    chat_lines: NoticeLog[ChatLine] = field(default_factory=NoticeLog)
    # These two hold some of `notices` again, where no moves push them out. The history has no
    # moves at all, since remembering those is the game.
    history: NoticeLog[Notice] = field(default_factory=NoticeLog)
    remarks: NoticeLog[Notice] = field(default_factory=NoticeLog)

    @property
    def running(self) -> GameState | None:
        """Return the game, unless the table has moved on to the time between games."""
        if self.table is None or self.table.playing:
            return self.game
        return None

    @property
    def open_hands(self) -> bool:
        return self.aids is not Aids.NONE

    @property
    def seconds_left(self) -> int | None:
        if self.deadline is None:
            return None
        return _seconds_until(self.deadline, self.now if self.paused_at is None else self.paused_at)

    def suggest(self, move: Move) -> None:
        self.suggested = move
        self.hinted_prompt = self.prompt
        self.hints_given += 1

    def keep(self, notice: Notice) -> None:
        """Add a notice to the logs that keep its kind."""
        if isinstance(notice, ChatLine):
            self.chat_lines.add(notice)
        elif not isinstance(notice, Aside):
            self.notices.add(notice)
        if isinstance(notice, TableNews):
            self.history.add(notice)
        elif isinstance(notice, Remark):
            self.remarks.add(notice)

    def set_deadline(self, deadline: float | None, heard_at: float) -> None:
        """Set a deadline that was counted from `heard_at`, which may lie in a pause."""
        if deadline is not None and self.paused_at is not None:
            deadline -= heard_at - self.paused_at
        self.deadline = deadline

    def follow_pause(self, ends_in: int | None, heard_at: float) -> None:
        """Stop the clock or let it run on, as the host did at that moment."""
        if ends_in is not None:
            self.pause_ends_at = heard_at + ends_in
            if self.paused_at is None:
                self.paused_at = heard_at
        elif self.paused_at is not None:
            if self.deadline is not None:
                self.deadline += heard_at - self.paused_at
            self.paused_at = self.pause_ends_at = None

    def show_events(self, events: Sequence[Event], now: float, pace: float) -> None:
        """Set the cards of these events on their way, so that they land before the next move."""
        self.latest = list(events)
        if self.game and (moment := moment_in(events, self.game)):
            self.moment = moment
        self.travel_start = now
        self.travel_seconds = min(pace * _TRAVEL_SHARE_OF_PACE, _LONGEST_TRAVEL_SECONDS)


def _seconds_until(moment: float, now: float) -> int:
    # The millisecond keeps a rounding error from adding a whole second.
    return max(0, math.ceil(moment - now - 0.001))

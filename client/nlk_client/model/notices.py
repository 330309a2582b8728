"""What the player is told: moves, news of the table, chat, and answers to their own commands.

A notice holds facts and no finished text. It is put into words each time that it is shown, so the
history survives a change of language. A `NoticeLog` numbers its notices, so that a presenter can
ask for only those that it has not shown yet.
"""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Generic, NamedTuple, TypeVar

from nlk_client.i18n import Words, tr
from nlk_client.state.client import Verdict
from nlk_client.state.game import GameState
from nlk_client.text import tables
from nlk_client.text.narration import headline, narrate, order_out, shuffle_report
from nlk_client.text.style import Style
from nlk_net.game.events import Ended, Event, Trump
from nlk_net.protocol.limits import REACTIONS
from nlk_net.protocol.replies import TableInfo

_NOTICES_KEPT = 60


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


class Notice(ABC):
    @abstractmethod
    def line(self, style: Style) -> LogLine:
        """Return the notice in the reader's language."""


@dataclass(frozen=True)
class Happening(Notice):
    """An event that `game` has applied."""

    event: Event
    game: GameState

    def line(self, style: Style) -> LogLine:
        tone = Tone.NOTICE if isinstance(self.event, Trump | Ended) else Tone.PLAIN
        return LogLine(narrate(self.event, self.game, style), tone)


@dataclass(frozen=True)
class OrderOut(Notice):
    """The order in which the players of a finished game went out."""

    game: GameState

    def line(self, style: Style) -> LogLine:
        return LogLine(order_out(self.game))


@dataclass(frozen=True)
class Result(Notice):
    """Who lost a finished game."""

    game: GameState

    def line(self, style: Style) -> LogLine:
        return LogLine(tr("Game over. {result}", result=headline(self.game)), Tone.NOTICE)


@dataclass(frozen=True)
class Remark(Notice):
    """Something for this player alone, such as a hint, a refusal or a lost connection."""

    words: Words

    def line(self, style: Style) -> LogLine:
        return LogLine(str(self.words), Tone.NOTICE)


@dataclass(frozen=True)
class TableNews(Notice):
    """A change in who is at the table or in its settings, which the history keeps."""

    words: Words

    def line(self, style: Style) -> LogLine:
        return LogLine(str(self.words), Tone.TALK)


@dataclass(frozen=True)
class ChatLine(Notice):
    name: str
    text: str
    time: float  # The time is on trio's clock.

    @property
    def is_reaction(self) -> bool:
        return self.text in REACTIONS

    def line(self, style: Style) -> LogLine:
        return LogLine(f"<{self.name}> {self.text}", Tone.TALK)


class Aside(Notice):
    """A notice of something that the scene shows as well.

    It is not logged, since a presenter that keeps the scene in view has no need of it. The line
    client cannot keep anything in view, and so it prints these.
    """


@dataclass(frozen=True)
class Readiness(Aside):
    words: Words

    def line(self, style: Style) -> LogLine:
        return LogLine(str(self.words))


@dataclass(frozen=True)
class ShuffleChecked(Aside):
    verdict: Verdict

    def line(self, style: Style) -> LogLine:
        return LogLine(shuffle_report(self.verdict))


@dataclass(frozen=True)
class Arrived(Aside):
    """The player has come to a table."""

    table: TableInfo

    def line(self, style: Style) -> LogLine:
        return LogLine(tables.title(self.table))


@dataclass(frozen=True)
class Position(Aside):
    """A call to show the table as it stands, after an optional sentence."""

    words: Words = ""

    def line(self, style: Style) -> LogLine:
        return LogLine(str(self.words))


N = TypeVar("N", bound=Notice)


class NoticeLog(Generic[N]):
    """The latest notices, oldest first. They are numbered from 1, and no number is used twice."""

    def __init__(self) -> None:
        self.last_number = 0
        self.times_cleared = 0
        self._notices: deque[N] = deque(maxlen=_NOTICES_KEPT)

    def add(self, notice: N) -> None:
        self._notices.append(notice)
        self.last_number += 1

    def clear(self) -> None:
        self._notices.clear()
        self.times_cleared += 1

    def discard(self, is_unwanted: Callable[[N], bool]) -> None:
        """Drop some notices. The others are numbered anew, so this counts as a clearing."""
        wanted = [notice for notice in self._notices if not is_unwanted(notice)]
        if len(wanted) < len(self._notices):
            self.clear()
            self._notices.extend(wanted)

    def since(self, number: int = 0) -> dict[int, N]:
        """Return the kept notices that came after that number, by their numbers."""
        first = max(number, self.last_number - len(self._notices)) + 1
        return {
            later: self._notices[later - self.last_number - 1]
            for later in range(first, self.last_number + 1)
        }

    def kept(self) -> list[N]:
        return list(self._notices)

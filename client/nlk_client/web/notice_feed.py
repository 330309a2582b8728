"""Sending a page only the notices and the moments that it has not had yet."""

from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from nlk_client.i18n import current_language
from nlk_client.model.model import Model
from nlk_client.model.moments import Moment
from nlk_client.model.notices import ChatLine, Notice, NoticeLog, Result, Tone
from nlk_client.text.style import Style
from nlk_client.web.messages import Announcements, NewLines, NumberedLine, Splash

_ANNOUNCED_AT_ONCE = 3


class NoticeFeed:
    """A feed remembers how much of a log one page has been sent."""

    def __init__(self, lines_kept: int) -> None:
        self._source: tuple[object, ...] = ()
        self._last_number = 0
        self._latest = NewLines([], replace=True, keep=lines_kept)

    def update(self, log: NoticeLog[Any], style: Style) -> NewLines:
        """Return the lines that are new since the last call.

        With none, it returns the same as last time, and so that part of the view is not sent.
        The page gets all lines again for another log, a cleared one, or another language.
        """
        source = (log, log.times_cleared, current_language())
        replace = source != self._source
        if replace or log.last_number != self._last_number:
            keep = self._latest.keep
            after = max(0 if replace else self._last_number, log.last_number - keep)
            lines = [_line(number, notice, style) for number, notice in log.since(after).items()]
            self._latest = NewLines(lines, replace, keep)
            self._source, self._last_number = source, log.last_number
        return self._latest


class Announcer:
    """It remembers what has been announced in one visit, whichever pages have shown that."""

    def __init__(self) -> None:
        self._last_numbers: WeakKeyDictionary[NoticeLog[Notice], int] = WeakKeyDictionary()
        self._moments: WeakSet[Moment] = WeakSet()
        self._count = 0

    def take(self, model: Model) -> Announcements | None:
        """Return what is new since the last call, or None if nothing is."""
        style = model.scene.style
        news = self._new_texts(model.scene.history, style)
        remarks = self._new_texts(model.scene.remarks, style)
        if model.board:
            remarks += self._new_texts(model.board.scene.remarks, style)
        splash, moment = None, model.shown.moment
        if moment and moment not in self._moments:
            self._moments.add(moment)
            splash = Splash(moment.kind, str(moment.title), str(moment.text), moment.card)
        if not (news or remarks or splash):
            return None
        self._count += 1
        return Announcements(news, remarks, splash, self._count)

    def _new_texts(self, log: NoticeLog[Notice], style: Style) -> list[str]:
        last_number = self._last_numbers.get(log, 0)
        if last_number == log.last_number:
            return []
        self._last_numbers[log] = log.last_number
        latest = log.since(max(last_number, log.last_number - _ANNOUNCED_AT_ONCE))
        # The table itself shows a game's result.
        return [each.line(style).text for each in latest.values() if not isinstance(each, Result)]


def _line(number: int, notice: Notice, style: Style) -> NumberedLine:
    if isinstance(notice, ChatLine):
        return NumberedLine(number, notice.text, Tone.TALK, notice.name, notice.is_reaction)
    text, tone = notice.line(style)
    return NumberedLine(number, text, tone)

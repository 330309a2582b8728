"""Sending a page only the notices that it does not have yet."""

from typing import Any

from nlk_client.i18n import current_language
from nlk_client.model.notices import ChatLine, Notice, NoticeLog, Tone
from nlk_client.text.style import Style
from nlk_client.web.messages import NewLines, NumberedLine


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


def _line(number: int, notice: Notice, style: Style) -> NumberedLine:
    if isinstance(notice, ChatLine):
        return NumberedLine(number, notice.text, Tone.TALK, speaker=notice.name)
    text, tone = notice.line(style)
    return NumberedLine(number, text, tone)

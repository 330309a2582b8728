"""The line on standard error that shows how far a contest has come."""

import sys
import time

import click

_TERMINAL_SECONDS = 0.2
_LOG_SECONDS = 5


class Progress:
    """At a terminal the line is rewritten in place. A log gets a new line now and then."""

    def __init__(self, total: int, *, resumed_after: int = 0, may_end_early: bool = False) -> None:
        self.games = resumed_after
        self._total = total
        self._resumed_after = resumed_after
        self._may_end_early = may_end_early
        self._in_place = sys.stderr.isatty()
        self._started_at = time.monotonic()
        self._shown_at = self._started_at
        self._logged_games = resumed_after
        self._line_width = 0

    def show(self) -> None:
        """Write the line, unless it was written a moment ago or would tell a log nothing new."""
        now = time.monotonic()
        pause = _TERMINAL_SECONDS if self._in_place else _LOG_SECONDS
        if now - self._shown_at < pause:
            return
        if not self._in_place and self.games == self._logged_games:
            return
        self._shown_at = now
        line = self._line(now - self._started_at)
        if self._in_place:
            click.echo("\r" + line.ljust(self._line_width), nl=False, err=True)
            self._line_width = len(line)
        else:
            click.echo(line, err=True)
            self._logged_games = self.games

    def clear(self) -> None:
        """Erase the line at a terminal, with the ^C that may have been echoed after it."""
        if self._line_width:
            blanks = " " * (self._line_width + len("^C"))
            click.echo(f"\r{blanks}\r", nl=False, err=True)
        self._line_width = 0

    def _line(self, elapsed: float) -> str:
        if self._may_end_early:
            return f"{self.games:,} games, of at most {self._total:,}"
        line = f"{self.games:,} of {self._total:,} games ({self.games / self._total:.0%})"
        played = self.games - self._resumed_after
        if played > 0:
            seconds_left = elapsed * (self._total - self.games) / played
            minutes, seconds = divmod(round(seconds_left), 60)
            line += f", about {minutes}:{seconds:02} left"
        return line

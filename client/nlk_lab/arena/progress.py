"""How far a run has come, on standard error."""

import sys
import time

import click

_TERMINAL_SECONDS = 0.2
_LOG_SECONDS = 5


class Progress:
    def __init__(self, total: int) -> None:
        self._total = total
        self._in_place = sys.stderr.isatty()
        self._start = self._shown_at = time.monotonic()
        self._width = 0

    def show(self, games: int) -> None:
        now, pause = time.monotonic(), _TERMINAL_SECONDS if self._in_place else _LOG_SECONDS
        if now - self._shown_at < pause:
            return
        self._shown_at = now
        line = f"{games:,} of {self._total:,} games ({games / self._total:.0%})"
        if games:
            minutes, seconds = divmod(round((now - self._start) * (self._total / games - 1)), 60)
            line += f", about {minutes}:{seconds:02} left"
        if self._in_place:
            click.echo(f"\r{line:{self._width}}", nl=False, err=True)
            self._width = len(line)
        else:
            click.echo(line, err=True)

    def clear(self) -> None:
        if self._width:
            click.echo(f"\r{'':{self._width + len('^C')}}\r", nl=False, err=True)
        self._width = 0

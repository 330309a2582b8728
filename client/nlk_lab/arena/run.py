"""One run, as its user sees it: progress, first forfeits and saved losses."""

import sys
import time
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path

import click

from nlk_client.bots.failure import BadBot, BotFailure, failure_report, tidy
from nlk_client.saved_games import save
from nlk_lab.arena.plan import Plan
from nlk_lab.arena.results import Forfeit, Result
from nlk_lab.arena.tally import Tally


class Run:
    def __init__(self, plan: Plan, losses_folder: Path | None) -> None:
        self.tally = Tally(plan)
        self.saved: list[Path] = []
        self._plan = plan
        self._folder = losses_folder
        self._progress = Progress(plan.games)

    def follow(self, results: Generator[list[Result], None, None]) -> None:
        """Until the end, or Ctrl-C. Raises `ArenaError`, `BadBot` and `OSError`."""
        try:
            with suppress(KeyboardInterrupt), closing(results):
                for some in results:
                    for result in some:
                        self._take(result)
                    self._progress.show(self.tally.games)
        finally:
            self._progress.clear()

    def _take(self, result: Result) -> None:
        if result.forfeit and result.forfeit.final:
            raise BadBot(tidy(result.forfeit.details))
        self.tally.add(result)
        if result.forfeit and result.loser is not None and self.tally.forfeits[result.loser] == 1:
            self._explain(self._plan.entrants[result.loser].source, result.forfeit)
        if result.events and self._folder:
            seat = self._plan.seating(result.number).index(0)
            rules = self._plan.rules.options()
            self.saved.append(save(self._folder, result.events, "arena", rules, seat))

    def _explain(self, source: str, forfeit: Forfeit) -> None:
        text = tidy(f"{source} {forfeit.deed}. {forfeit.details}".strip())
        if forfeit.position:
            failure = BotFailure(source, forfeit.deed, forfeit.details, forfeit.position)
            text = failure_report(failure)
        self._progress.clear()
        click.echo(f"{text}\nIt forfeits that game. Later forfeits are only counted.\n", err=True)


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

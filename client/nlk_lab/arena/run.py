"""One run, as its user sees it: progress, first forfeits, saved losses and the report."""

import sys
import time
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path

import click

from nlk_client.bots.failure import BadBot, BotFailure, failure_report, tidy
from nlk_client.saved_games import save
from nlk_client.text.style import pad, width
from nlk_lab.arena.local import play_here
from nlk_lab.arena.plan import Plan
from nlk_lab.arena.results import ArenaError, Forfeit, Result
from nlk_lab.arena.tally import Difference, Standing, Summary, Tally
from nlk_net.text import harmless


class Run:
    def __init__(self, plan: Plan, losses_folder: Path | None) -> None:
        self.tally = Tally(plan)
        self.saved: list[Path] = []
        self._plan = plan
        self._folder = losses_folder
        self._progress = Progress(plan.games)

    def follow(self, jobs: int | None, scheduler: str | None) -> None:
        """Until the end, or Ctrl-C. Raises `ArenaError`, `BadBot` and `OSError`."""
        if scheduler is None:
            results = play_here(self._plan, jobs)
        elif find_spec("distributed"):
            from nlk_lab.arena.cluster import play_on_cluster

            results = play_on_cluster(self._plan, scheduler)
        else:
            raise ArenaError('--scheduler needs Dask. In a clone, run: pip install ".[cluster]"')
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


def report(summary: Summary) -> list[str]:
    bots = summary.bots
    played = f"{_count(summary.games, 'game')} of {_count(summary.deals, 'deal')}"
    heading = f"{played}, with the seats rotated."
    rows = [("", "Bot", "Lost", "Rate", "95% interval", "Forfeits", "Per move")]
    rows += (_row(number, bot) for number, bot in enumerate(bots, 1))
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    return [
        f"{'' if summary.complete else 'Stopped early: '}{heading} Seed: {harmless(summary.seed)}",
        "",
        *("  ".join(map(_cell, row, widths, range(len(row)))) for row in rows),
        "",
        *(_comparison(difference, bots) for difference in summary.differences),
    ]


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"


def _row(number: int, bot: Standing) -> tuple[str, str, str, str, str, str, str]:
    low, high = bot.interval
    name = harmless(bot.name) + " (filler)" * bot.filler
    time = f"{bot.ms_per_move:.{3 if bot.ms_per_move < 1 else 1}f} ms" if bot.ms_per_move else "-"
    interval = f"{low:.1%} to {high:5.1%}"
    losses, forfeits = f"{bot.losses:,}", f"{bot.forfeits:,}"
    return str(number), name, losses, f"{bot.rate:.1%}", interval, forfeits, time


def _cell(text: str, cells: int, column: int) -> str:
    return pad(text, cells) if column == 1 else text.rjust(cells)


def _comparison(difference: Difference, bots: list[Standing]) -> str:
    names = [bot.name for bot in bots if not bot.filler]

    def label(number: int) -> str:
        name = bots[number].name
        if bots[number].filler:
            return f"{name} (filler)"
        return harmless(f"{name} ({number + 1})" if names.count(name) > 1 else name)

    better, worse = map(label, difference.bots[:: 1 if difference.difference <= 0 else -1])
    gap = f"{100 * abs(difference.difference):.1f} points"
    p = "p < 0.001" if difference.p < 0.001 else f"p = {difference.p:.3f}"
    if difference.significant:
        return f"{better} loses less than {worse}, by {gap}: significant ({p})."
    return f"{better} and {worse} differ by {gap}: not significant ({p})."

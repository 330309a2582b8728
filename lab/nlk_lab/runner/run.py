"""A run as its user sees it: where it plays, its progress, its forfeits and Ctrl-C."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

import click
import msgspec

from nlk_client.folders import positions_folder
from nlk_lab.runner.local import LocalRunner
from nlk_lab.runner.plan import Batch, Plan
from nlk_lab.runner.results import Forfeit, Result, RunError
from nlk_net.bots.failure import BotFailure, harmless_lines
from nlk_net.io.positions import failure_report, save_position


class Runner(Protocol):
    def play(self, batches: Iterable[Batch]) -> Iterator[list[Result]]: ...

    def close(self) -> None: ...


class Where(msgspec.Struct):
    jobs: int | None = None
    scheduler: str | None = None


class ForfeitRecord(msgspec.Struct):
    bot: int
    game: int
    reason: str
    details: str
    position: str | None  # as text, with the talon in some order
    file: str | None  # for `nlk retry`


class Run:
    """Made by `running`."""

    def __init__(self, plan: Plan, runner: Runner, progress: "Progress") -> None:
        self.progress = progress
        self._plan, self._runner = plan, runner
        self._explained: set[int] = set()

    def play(self, batches: Iterable[Batch]) -> Iterator[Result]:
        """In any order. The caller counts the games in `progress`."""
        for results in self._runner.play(batches):
            yield from results
            self.progress.show()

    def explain(self, result: Result) -> None:
        """Each bot's first forfeit."""
        forfeit, bot = result.forfeit, result.loser
        if not forfeit or bot is None or bot in self._explained:
            return
        self._explained.add(bot)
        entrant = self._plan.entrants[bot]
        text = harmless_lines(f"{entrant.source} {forfeit.reason}. {forfeit.details}".strip())
        if entrant.file and (failure := _failure(entrant.source, forfeit)):
            text = failure_report(failure, positions_folder())
        self.progress.clear()
        click.echo(f"{text}\nIt forfeits that game. Later forfeits are only recorded.\n", err=True)


@contextmanager
def running(plan: Plan, where: Where, progress: "Progress") -> Iterator[Run]:
    """Ctrl-C ends the block quietly. Raises `RunError`."""
    with suppress(KeyboardInterrupt):
        if where.scheduler is None:
            runner: Runner = LocalRunner(plan, where.jobs)
        elif find_spec("distributed"):
            from nlk_lab.runner.cluster import ClusterRunner

            runner = ClusterRunner(plan, where.scheduler)
        else:
            raise RunError('--scheduler needs Dask. In a clone, run: pip install ".[cluster]"')
        with closing(runner):
            try:
                yield Run(plan, runner, progress)
            finally:
                progress.clear()


def record_forfeit(result: Result, folder: Path | None = None) -> ForfeitRecord:
    """Its position is saved, if it has one and the folder can be written."""
    forfeit, text, file = result.forfeit, None, None
    assert forfeit
    assert result.loser is not None
    if failure := _failure("", forfeit):
        text = failure.position.turn().game().to_text()
        with suppress(OSError):
            file = str(save_position(folder or positions_folder(), failure.position, failure))
    return ForfeitRecord(
        result.loser, result.number, forfeit.reason, harmless_lines(forfeit.details), text, file
    )


def _failure(source: str, forfeit: Forfeit) -> BotFailure | None:
    position = forfeit.position
    return BotFailure(source, forfeit.reason, forfeit.details, position) if position else None


_TERMINAL_SECONDS = 0.2
_LOG_SECONDS = 5


class Progress:
    def __init__(self, total: int, *, may_end_early: bool = False) -> None:
        self.games = 0
        self.earlier = 0  # games, from before this process
        self._may_end_early = may_end_early
        self._total = total
        self._in_place = sys.stderr.isatty()
        self._start = self._shown_at = time.monotonic()
        self._width = 0

    def show(self) -> None:
        now, pause = time.monotonic(), _TERMINAL_SECONDS if self._in_place else _LOG_SECONDS
        if now - self._shown_at < pause:
            return
        self._shown_at = now
        games, total = self.games, self._total
        line = f"{games:,} of {total:,} games ({games / total:.0%})"
        if self._may_end_early:
            line = f"{games:,} games, of at most {total:,}"
        elif games > self.earlier:
            left = (now - self._start) * (total - games) / (games - self.earlier)
            minutes, seconds = divmod(round(left), 60)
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

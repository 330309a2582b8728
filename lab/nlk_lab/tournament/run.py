"""A tournament, in stages. Each is scheduled from the results of those before it, so the
disqualified are left out, and the games are the same with any jobs and after any interruption.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

import click
from msgspec.structs import replace

from nlk_lab.runner.plan import Batch, Plan
from nlk_lab.runner.results import Result
from nlk_lab.runner.run import Progress, Run, Where, record_forfeit, running
from nlk_lab.tournament.entrants import Entry
from nlk_lab.tournament.results_file import Game, ResultsFile
from nlk_lab.tournament.schedule import Schedule
from nlk_lab.tournament.standings import Tally
from nlk_net.text import harmless

_FIRST_TABLES_EACH = 2  # few, since the broken bots are still in
_GROWTH = 4


class Tournament:
    def __init__(
        self, plan: Plan, entries: list[Entry], games: int, file: ResultsFile, folder: Path
    ) -> None:
        self.tally = Tally(entries)
        self.finished = False
        self._plan, self._games, self._file, self._folder = plan, games, file, folder
        self._stage = range(0)
        self._announced: set[int] = set()

    def play(self, where: Where) -> None:
        """Until `games` were played to their end, or Ctrl-C. Raises `RunError` and `OSError`."""
        progress, tally, seats = Progress(self._games), self.tally, self._plan.seats
        progress.games = progress.earlier = sum(map(_is_complete, self._file.games.values()))
        if progress.earlier:
            click.echo(f"Resuming after {progress.earlier:,} games.", err=True)
        size = _FIRST_TABLES_EACH * max(len(tally.active), seats) // seats * seats
        with running(self._plan, where, progress) as run:
            self._announce(progress)
            while tally.active and (left := self._games - tally.completed) > 0:
                self._stage = range(self._stage.stop, self._stage.stop + min(size, left))
                try:
                    self._play_stage(run)
                finally:
                    for game in filter(None, map(self._file.games.get, self._stage)):
                        tally.add(game)
                tally.disqualify()
                # One broken bot's forfeits may have hidden another's.
                size *= _GROWTH if tally.disqualified.keys() == self._announced else 1
                self._announce(progress)
            self.finished = True

    def _play_stage(self, run: Run) -> None:
        # Only whole batches are kept, since a bot may remember the games of its batch.
        batch_of: dict[int, range] = {}
        arrived: dict[range, list[Game]] = defaultdict(list)

        def unplayed() -> Iterator[Batch]:
            for batch in self._schedule().batches(self._stage):
                if batch[0].number not in self._file.games:
                    numbers = range(batch[0].number, batch[-1].number + 1)
                    batch_of.update(dict.fromkeys(numbers, numbers))
                    yield batch

        for result in run.play(unplayed()):
            numbers = batch_of.pop(result.number)
            arrived[numbers].append(game := self._game(result))
            run.progress.games += _is_complete(game)
            if len(arrived[numbers]) == len(numbers):
                self._file.append(arrived.pop(numbers))

    def _schedule(self) -> Schedule:
        plan, tally = self._plan, self.tally
        fillers = range(len(tally.names), len(plan.entrants))
        random = Random(f"{plan.seed!a}:stage:{self._stage.start}")
        return Schedule(tally.active, fillers, plan.seats, tally.games, tally.meetings, random)

    def _game(self, result: Result) -> Game:
        if not result.forfeit:
            return Game(result.number, () if result.skipped else result.seating, result.loser)
        record = record_forfeit(result, self._folder / "forfeits")
        record = replace(record, file=record.file and f"forfeits/{Path(record.file).name}")
        return Game(result.number, result.seating, result.loser, record, result.forfeit.final)

    def _announce(self, progress: Progress) -> None:
        for bot in sorted(self.tally.disqualified.keys() - self._announced):
            self._announced.add(bot)
            progress.clear()
            name, why = self.tally.names[bot], self.tally.disqualified[bot]
            click.echo(harmless(f"{name} is disqualified: it {why}"), err=True)


def _is_complete(game: Game) -> bool:
    return bool(game.seating) and not game.forfeit

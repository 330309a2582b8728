"""Playing a tournament, in stages.

A stage is scheduled from the seed and the results of the stages before it, and from nothing else.
So the disqualified can be left out, and yet the games are the same with any number of jobs. A
tournament resumes by going through the same stages again, and playing only the batches that its
file lacks. The first stage is short, because the broken bots are still in, and later ones grow.
"""

import secrets
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import click

from nlk_lab.runner.options import ContestOptions
from nlk_lab.runner.plan import Batch, Entrant
from nlk_lab.runner.progress import Progress
from nlk_lab.runner.results import Result
from nlk_lab.runner.run import Run, record_forfeit, running
from nlk_lab.tournament.entrants import Entry
from nlk_lab.tournament.page import render_page
from nlk_lab.tournament.report import as_csv, describe_disqualification
from nlk_lab.tournament.results_file import FORMAT, VERSION, Header, ResultsFile, StoredGame
from nlk_lab.tournament.schedule import Schedule
from nlk_lab.tournament.standings import TournamentSummary, TournamentTally
from nlk_net.text import harmless

_SEED_BYTES = 8  # The seed is long, so that no entrant can find it by trying.
_FIRST_STAGE_TABLES_EACH = 2
_STAGE_GROWTH = 4
_FORFEITS_FOLDER = "forfeits"


class Tournament:
    """A tournament whose results go to the folder of `file`.

    Making one raises `RunError` if the file holds another tournament.
    """

    def __init__(
        self,
        entries: list[Entry],
        file: ResultsFile,
        *,
        seats: int,
        games: int,
        options: ContestOptions,
    ) -> None:
        self.finished = False
        self._options = replace(options, seed=_choose_seed(options.seed, file))
        entrants = [entry.entrant for entry in entries]
        entrants += [Entrant("normal")] * (seats - 1)
        self._plan = self._options.plan(entrants, seats, anonymous=True, disqualifies=True)
        self._games = games
        self._file = file
        self._folder = file.path.parent
        self._tally = TournamentTally(entries)
        self._announced: set[int] = set()
        file.begin(
            Header(
                format=FORMAT,
                version=VERSION,
                seed=self._plan.seed,
                games=games,
                players=seats,
                rules=self._plan.rules.options(),
                move_seconds=None if options.move_seconds == 0 else options.move_seconds,
                entrants={entry.name: entry.fingerprint for entry in entries},
            )
        )

    def play(self) -> None:
        """Play until enough games were completed, or Ctrl-C. Raises `RunError` and `OSError`."""
        stored = [game for game in self._file.games.values() if game.was_completed]
        if stored:
            click.echo(f"Resuming after {len(stored):,} games.", err=True)
        progress = Progress(self._games, resumed_after=len(stored))
        tally = self._tally
        stage = range(0)
        stage_size = self._first_stage_size()
        with running(self._plan, self._options, progress) as run:
            self._announce_disqualified(progress)
            while tally.active and tally.completed < self._games:
                games_left = self._games - tally.completed
                stage = range(stage.stop, stage.stop + min(stage_size, games_left))
                try:
                    self._play_stage(stage, run)
                finally:
                    self._count_stage(stage)
                tally.disqualify_frequent_forfeiters()
                # One broken bot's forfeits may have hidden another's, so the stages grow only
                # after one in which nobody was disqualified.
                if tally.disqualified.keys() == self._announced:
                    stage_size *= _STAGE_GROWTH
                self._announce_disqualified(progress)
            self.finished = True

    def summary(self) -> TournamentSummary:
        return TournamentSummary(
            standings=self._tally.standings(),
            games=self._tally.completed,
            complete=self._tally.completed >= self._games,
            players=self._plan.seats,
            seed=self._plan.seed,
            rules=self._plan.rules.options(),
            forfeit_records=self._tally.forfeits,
        )

    def write_standings(self, summary: TournamentSummary) -> Path:
        """Write the CSV file and the page, and return the page's path."""
        (self._folder / "standings.csv").write_bytes(as_csv(summary))
        page = self._folder / "standings.html"
        page.write_bytes(render_page(summary, self._tally.lost_beside))
        return page

    def _first_stage_size(self) -> int:
        seats = self._plan.seats
        tables = _FIRST_STAGE_TABLES_EACH * max(len(self._tally.active), seats) // seats
        return tables * seats  # A table plays one game for each seat.

    def _play_stage(self, stage: range, run: Run) -> None:
        """Play the batches that the file lacks. The stage holds the numbers of its games."""
        # A batch is known by the numbers of its games.
        batch_of_game: dict[int, range] = {}
        arrived: dict[range, list[StoredGame]] = defaultdict(list)

        def unplayed_batches() -> Iterator[Batch]:
            for batch in self._schedule(stage).batches(stage):
                numbers = range(batch[0].number, batch[-1].number + 1)
                if numbers.start not in self._file.games:
                    batch_of_game.update(dict.fromkeys(numbers, numbers))
                    yield batch

        for result in run.play(unplayed_batches()):
            game = self._to_store(result)
            if game.was_completed:
                run.progress.games += 1
            numbers = batch_of_game.pop(game.number)
            arrived[numbers].append(game)
            # Only whole batches are stored, since a bot may remember the games of its batch.
            if len(arrived[numbers]) == len(numbers):
                self._file.append(arrived.pop(numbers))

    def _count_stage(self, stage: range) -> None:
        for number in stage:
            if number in self._file.games:
                self._tally.add(self._file.games[number])

    def _schedule(self, stage: range) -> Schedule:
        return Schedule(
            entrants=self._tally.active,
            fillers=range(len(self._tally.names), len(self._plan.entrants)),
            seats=self._plan.seats,
            games=self._tally.games,
            meetings=self._tally.meetings,
            random=Random(f"{self._plan.seed!a}:stage:{stage.start}"),
        )

    def _to_store(self, result: Result) -> StoredGame:
        if result.skipped:
            return StoredGame(result.number, seating=())
        if result.forfeit is None:
            return StoredGame(result.number, result.seating, result.loser)
        record = record_forfeit(result, self._folder / _FORFEITS_FOLDER)
        if record.file:
            # The path is made relative, so that the results can be moved or passed on.
            record.file = f"{_FORFEITS_FOLDER}/{Path(record.file).name}"
        return StoredGame(result.number, result.seating, result.loser, record, result.forfeit.final)

    def _announce_disqualified(self, progress: Progress) -> None:
        for bot in sorted(self._tally.disqualified.keys() - self._announced):
            self._announced.add(bot)
            progress.clear()
            name, reason = self._tally.names[bot], self._tally.disqualified[bot]
            click.echo(describe_disqualification(name, reason), err=True)


def _choose_seed(given: str | None, file: ResultsFile) -> str:
    if given is not None:
        return harmless(given)
    if file.header:
        return file.header.seed
    return secrets.token_hex(_SEED_BYTES)

"""Playing a tournament, in stages.

A stage is scheduled from the seed and the results of the stages before it, and from nothing else.
So the disqualified can be left out, and yet the games are the same with any number of jobs. A
tournament resumes by scheduling its latest stage again, and playing the batches that its file
lacks. If the entrants have changed, a new stage begins instead. No number of a game is used twice,
and so no deal is. The first stage is short, because the broken bots are still in.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from math import ceil, inf
from pathlib import Path
from random import Random

import click

from nlk_lab.runner.options import ContestOptions
from nlk_lab.runner.plan import Batch, Entrant
from nlk_lab.runner.progress import Progress
from nlk_lab.runner.results import Result, RunError
from nlk_lab.runner.run import Run, record_forfeit, running
from nlk_lab.tournament.entries import Entry, Field
from nlk_lab.tournament.handouts import FORFEITS_FOLDER, forget_kept, keep
from nlk_lab.tournament.page import render_page
from nlk_lab.tournament.report import as_csv, describe_disqualification
from nlk_lab.tournament.results_file import FORMAT, VERSION, Header, ResultsFile, Stage, StoredGame
from nlk_lab.tournament.schedule import Schedule
from nlk_lab.tournament.standings import FIRST_GAMES, TournamentSummary, TournamentTally
from nlk_net.text import harmless, harmless_lines

_STAGE_GROWTH = 3  # A stage has this many times the games that count so far.
_MOST_GAMES_IN_DOUBT = 5 * FIRST_GAMES  # Others may keep forfeiting before a bot can show itself.


class Tournament:
    """A tournament whose results go to the folder of `file`. `anchor` is an entrant's name.

    Making one raises `RunError` if the file holds another tournament.
    """

    def __init__(
        self,
        field: Field,
        file: ResultsFile,
        *,
        seats: int,
        games: int,
        anchor: str | None,
        options: ContestOptions,
    ) -> None:
        self.finished = False
        self._field = field
        self._games = games
        self._anchor = anchor
        self._file = file
        self._folder = file.path.parent
        self._options = replace(options, seed=_known_seed(options.seed, file))
        plan = self._options.plan([], seats)
        if file.header is None:
            forget_kept(self._folder)
        file.begin(
            Header(
                format=FORMAT,
                version=VERSION,
                seed=plan.seed,
                games=games,
                players=seats,
                rules=plan.rules.options(),
                move_seconds=None if options.move_seconds == 0 else options.move_seconds,
                entrants={entry.name: entry.fingerprint for entry in field.entries},
                house_search=options.limits.house_search,
            )
        )
        self._entries = self._enrol(field.entries)
        # The numbers that no present entrant has are those of the fillers, or are not used.
        entrants = [
            self._entries[bot].entrant if bot in self._entries else Entrant("normal")
            for bot in range(file.bots)
        ]
        self._plan = replace(
            plan, entrants=tuple(entrants), anonymous=True, disqualifies=True, hands_out=True
        )
        self._tally = self._count()
        self._announced: set[int] = set()
        self._not_yet_loaded = {bot for bot in self._tally.active if self._tally.has_played(bot)}

    def play(self) -> None:
        """Play until no game is missing, or Ctrl-C. Raises `RunError` and `OSError`."""
        counted = self._tally.counted
        if counted:
            click.echo(f"Resuming after {counted:,} games.", err=True)
        progress = Progress(counted + self._missing(self._tally), resumed_after=counted)
        with running(self._plan, self._options, progress) as run:
            self._announce_disqualified(progress)
            stage = self._file.stage
            if stage is None or stage.bots != self._count(before=stage.start).active:
                stage = self._next_stage()
            while stage:
                try:
                    self._play_stage(stage, run)
                finally:
                    self._tally = self._count()
                progress.games = self._tally.counted
                self._announce_disqualified(progress)
                stage = self._next_stage()
            self.finished = True

    def summary(self) -> TournamentSummary:
        return TournamentSummary(
            standings=self._tally.standings(self._anchor),
            games=self._tally.counted,
            complete=bool(self._tally.active) and not self._missing(self._tally),
            players=self._plan.seats,
            seed=self._plan.seed,
            rules=self._plan.rules.options(),
            forfeit_records=self._tally.forfeits,
            anchor=self._anchor,
            passed_over=self._field.passed_over,
        )

    def write_standings(self, summary: TournamentSummary) -> Path:
        """Write the CSV file and the page, and return the page's path."""
        (self._folder / "standings.csv").write_bytes(as_csv(summary, self._entries))
        page = self._folder / "standings.html"
        page.write_bytes(render_page(summary, self._tally.lost_beside))
        return page

    def _enrol(self, entries: list[Entry]) -> dict[int, Entry]:
        """Say how the entrants have changed since the last run, and return them by number."""
        file = self._file
        assert file.header
        released = file.header.entrants if file.header.version == 1 else {}
        roster = {}
        for entry in entries:
            is_as_released = released.get(entry.name) == entry.released_fingerprint
            roster[entry.name] = released[entry.name] if is_as_released else entry.fingerprint
        for name in file.roster | roster:
            if news := _change_of(name, roster.get(name), file):
                click.echo(f"{name} {news}", err=True)
        file.enrol(roster)
        by_number = {file.numbers[entry.name, roster[entry.name]]: entry for entry in entries}
        return dict(sorted(by_number.items()))

    def _count(self, before: float = inf) -> TournamentTally:
        games = (game for game in self._file.games.values() if game.number < before)
        return TournamentTally(self._entries, self._file.fillers, games)

    def _missing(self, tally: TournamentTally) -> int:
        """Return how many games are still to be played, those that a latecomer lacks included."""
        if not tally.active:
            return 0
        return max(0, self._games - tally.counted, *self._games_to_catch_up(tally).values())

    def _games_to_catch_up(self, tally: TournamentTally) -> dict[int, int]:
        """Return how many games each bot lacks that has missed a run, or has only forfeited."""
        seats = self._plan.seats
        share = self._games * seats // max(len(tally.active), seats)
        late = [bot for bot in tally.active if bot not in self._file.always_there]
        lacking = {bot: share - tally.games[bot] for bot in late if tally.games[bot] < share}
        for bot, forfeits in tally.in_doubt.items():
            if forfeits and tally.games[bot] < _MOST_GAMES_IN_DOUBT:
                lacking[bot] = max(lacking.get(bot, 0), FIRST_GAMES - forfeits)
        return lacking

    def _next_stage(self) -> Stage | None:
        tally, file, seats = self._tally, self._file, self._plan.seats
        missing = self._missing(tally)
        if not missing:
            return None
        first_size = FIRST_GAMES * max(len(tally.active), seats) // seats
        size = max(first_size, _STAGE_GROWTH * tally.counted)
        # Whoever has no games yet may be broken, and must not spoil many.
        if any(tally.games[bot] < FIRST_GAMES for bot in tally.active):
            size = first_size
        size = ceil(size / seats) * seats  # A table plays one game for each seat.
        start = max(file.stage.stop if file.stage else 0, max(file.games, default=-1) + 1)
        file.begin_stage(Stage(start, start + min(size, missing), tally.active))
        return file.stage

    def _play_stage(self, stage: Stage, run: Run) -> None:
        """Play the stage's batches that the file lacks."""
        # A batch is known by the numbers of its games.
        batch_of_game: dict[int, range] = {}
        arrived: dict[range, list[Result]] = defaultdict(list)
        schedule = self._schedule(stage)

        def unplayed_batches() -> Iterator[Batch]:
            for batch in schedule.batches(range(stage.start, stage.stop)):
                numbers = range(batch[0].number, batch[-1].number + 1)
                if self._file.games.keys().isdisjoint(numbers):
                    batch_of_game.update(dict.fromkeys(numbers, numbers))
                    yield batch

        for result in run.play(unplayed_batches()):
            self._check_still_loads(result)
            run.progress.games += 1
            numbers = batch_of_game.pop(result.number)
            arrived[numbers].append(result)
            # Only whole batches are stored, since a bot may remember the games of its batch.
            if len(arrived[numbers]) == len(numbers):
                results = arrived.pop(numbers)
                self._file.append([self._to_store(each) for each in results])
                for each in results:
                    keep(self._folder, self._plan, each)

    def _check_still_loads(self, result: Result) -> None:
        """Raise `RunError` if a bot that played in an earlier run cannot be loaded in this one.

        Its files are the same, so the cause is not its own, and it must not lose games by that.
        """
        if result.forfeit is None:
            self._not_yet_loaded.difference_update(result.seating)
        elif result.forfeit.final and result.loser in self._not_yet_loaded:
            raise RunError(
                f"{self._entries[result.loser].name} has played before, but now it "
                f"{harmless_lines(result.forfeit.reason)}: {harmless_lines(result.forfeit.details)}"
                "\nMend or remove it. If it played with no sandbox then, see docs/tournaments.md."
            )

    def _schedule(self, stage: Stage) -> Schedule:
        earlier = self._count(before=stage.start)
        usual = earlier.counted * self._plan.seats / len(stage.bots)
        return Schedule(
            entrants=stage.bots,
            fillers=self._file.fillers,
            seats=self._plan.seats,
            games=earlier.games,
            meetings=earlier.meetings,
            random=Random(f"{self._plan.seed!a}:stage:{stage.start}"),
            late=[
                bot
                for bot in self._games_to_catch_up(earlier)
                if earlier.games[bot] < usual or earlier.in_doubt.get(bot)
            ],
        )

    def _to_store(self, result: Result) -> StoredGame:
        if result.forfeit is None:
            return StoredGame(result.number, result.seating, result.loser)
        record = record_forfeit(result, self._folder / FORFEITS_FOLDER)
        if record.file:
            # The path is made relative, so that the results can be moved or passed on.
            record.file = f"{FORFEITS_FOLDER}/{Path(record.file).name}"
        return StoredGame(result.number, result.seating, result.loser, record, result.forfeit.final)

    def _announce_disqualified(self, progress: Progress) -> None:
        for bot in sorted(self._tally.disqualified.keys() - self._announced):
            self._announced.add(bot)
            progress.clear()
            name, reason = self._entries[bot].name, self._tally.disqualified[bot]
            click.echo(describe_disqualification(name, reason), err=True)


def _known_seed(given: str | None, file: ResultsFile) -> str | None:
    if given is not None:
        return harmless(given)
    return file.header.seed if file.header else None


def _change_of(name: str, fingerprint: str | None, file: ResultsFile) -> str:
    """Return what has happened to an entrant since the last run, or "" if nothing has."""
    if fingerprint == file.roster.get(name):
        return ""
    if fingerprint is None:
        return "has left. Its games stay in the file, and no longer count."
    if (name, fingerprint) in file.numbers:
        return "is as it was before, so its games of then count again."
    if name in file.roster:
        return "has changed. Its earlier games stay in the file, and no longer count."
    return "is new."

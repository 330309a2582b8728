"""Adding up a tournament's games."""

from collections import Counter
from collections.abc import Sequence
from itertools import permutations

import msgspec

from nlk_lab.runner.results import ForfeitRecord, keeps_forfeiting
from nlk_lab.tournament.entrants import Entry
from nlk_lab.tournament.ratings import Loss, Rating, ratings
from nlk_lab.tournament.results_file import StoredGame


class EntrantStanding(msgspec.Struct):
    name: str
    # An entrant with no games has neither a rating nor an interval.
    rating: float | None
    interval: tuple[float, float] | None
    games: int
    losses: int  # Forfeits count as losses.
    forfeits: int
    rate: float
    disqualified: str | None  # A disqualified entrant has the reason here.
    entrant: int  # Entrants are numbered by their place in the list.


class TournamentSummary(msgspec.Struct):
    """The results, as `nlk tournament --json` prints them."""

    standings: list[EntrantStanding]
    games: int  # Only the games that were played to their end count.
    complete: bool
    players: int
    seed: str
    rules: dict[str, str | bool]
    forfeit_records: list[ForfeitRecord]


class TournamentTally:
    """The counts so far. A forfeited game counts for the bot that forfeited it, and no other."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.names = [entry.name for entry in entries]
        self.disqualified: dict[int, str] = {}  # Each bot is kept with the reason.
        for bot, entry in enumerate(entries):
            if entry.problem:
                self.disqualified[bot] = entry.problem
        self.completed = 0
        self.games: Counter[int] = Counter()
        self.meetings: Counter[tuple[int, int]] = Counter()
        # `lost_beside[a, b]` counts the games that `a` lost while `b` sat at the table.
        self.lost_beside: Counter[tuple[int, int]] = Counter()
        self.forfeits: list[ForfeitRecord] = []
        self._losses_by_bot: Counter[int] = Counter()
        self._losses_by_table: Counter[Loss] = Counter()
        # The house bots that fill tables are all rated as one bot, which has this number.
        self._filler = len(entries)

    @property
    def active(self) -> list[int]:
        """Return the entrants who are not disqualified."""
        return [bot for bot in range(len(self.names)) if bot not in self.disqualified]

    def add(self, game: StoredGame) -> None:
        if game.forfeit:
            self._add_forfeit(game, game.forfeit)
        elif game.was_completed:
            self._add_completed(game)

    def disqualify_frequent_forfeiters(self) -> None:
        counts = self._forfeit_counts()
        last_forfeits = {forfeit.bot: forfeit for forfeit in self.forfeits}
        for bot, last in last_forfeits.items():
            if keeps_forfeiting(counts[bot], self.games[bot]):
                share = f"forfeited {counts[bot]} of {self.games[bot]} games"
                self.disqualified.setdefault(bot, f"{share}; last it {_short_reason(last)}")

    def standings(self) -> list[EntrantStanding]:
        """Return the standings, with the best first and the disqualified last."""
        centred = [bot for bot in self.active if self.games[bot]]
        rated = ratings(self._losses_by_table, self._filler + 1, centred)
        forfeits = self._forfeit_counts()
        bots = range(len(self.names))
        standings = [self._standing(bot, rated[bot], forfeits[bot]) for bot in bots]
        return sorted(standings, key=lambda each: (bool(each.disqualified), -(each.rating or 0)))

    def _add_forfeit(self, game: StoredGame, forfeit: ForfeitRecord) -> None:
        self.forfeits.append(forfeit)
        if game.final:
            self.disqualified.setdefault(forfeit.bot, _short_reason(forfeit))
            return
        self.games[forfeit.bot] += 1
        # It is rated as a loss among average bots, so that the others there gain nothing by it.
        average_bots = (None,) * (len(game.seating) - 1)
        self._add_loss(min(forfeit.bot, self._filler), average_bots)

    def _add_completed(self, game: StoredGame) -> None:
        seated = [min(bot, self._filler) for bot in game.seating]
        self.completed += 1
        self.games.update(seated)
        self.meetings.update(permutations(seated, 2))
        if game.loser is None:
            return
        loser = min(game.loser, self._filler)
        others = sorted(seated)
        others.remove(loser)
        self._add_loss(loser, tuple(others))
        self.lost_beside.update((loser, other) for other in others)

    def _add_loss(self, loser: int, others: tuple[int | None, ...]) -> None:
        self._losses_by_bot[loser] += 1
        self._losses_by_table[loser, others] += 1

    def _forfeit_counts(self) -> Counter[int]:
        return Counter(forfeit.bot for forfeit in self.forfeits)

    def _standing(self, bot: int, rating: Rating, forfeits: int) -> EntrantStanding:
        games, losses = self.games[bot], self._losses_by_bot[bot]
        low, high = rating.interval
        return EntrantStanding(
            name=self.names[bot],
            rating=round(rating.value, 1) if games else None,
            interval=(round(low, 1), round(high, 1)) if games else None,
            games=games,
            losses=losses,
            forfeits=forfeits,
            rate=losses / max(games, 1),
            disqualified=self.disqualified.get(bot),
            entrant=bot,
        )


def _short_reason(forfeit: ForfeitRecord) -> str:
    """Return the reason with the last line of the details, which in a traceback names the error."""
    details = forfeit.details.strip().splitlines()
    timed_out = forfeit.reason.startswith("took over")  # Its details end with mere advice.
    if timed_out or not details:
        return forfeit.reason
    return f"{forfeit.reason}: {details[-1]}"

"""Adding up a tournament's games."""

from collections import Counter
from collections.abc import Sequence
from itertools import permutations

import msgspec

from nlk_lab.runner.results import keeps_forfeiting
from nlk_lab.runner.run import ForfeitRecord
from nlk_lab.tournament.entrants import Entry
from nlk_lab.tournament.ratings import Table, ratings
from nlk_lab.tournament.results_file import Game


class Standing(msgspec.Struct):
    name: str
    rating: float | None  # None with no games
    interval: tuple[float, float] | None
    games: int
    losses: int  # the forfeits among them
    forfeits: int
    rate: float
    disqualified: str | None  # the reason
    entrant: int  # its place in the list


class Tally:
    """A forfeited game counts for the bot that forfeited it, and for nobody else."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.names = [entry.name for entry in entries]
        self.disqualified = {n: entry.problem for n, entry in enumerate(entries) if entry.problem}
        self.completed = 0
        self.games: Counter[int] = Counter()
        self.meetings: Counter[tuple[int, int]] = Counter()
        self.lost_beside: Counter[tuple[int, int]] = Counter()  # the loser, and one who sat there
        self.forfeits: list[ForfeitRecord] = []
        self._losses: Counter[int] = Counter()
        self._tables: Counter[Table] = Counter()

    @property
    def active(self) -> list[int]:
        return [bot for bot in range(len(self.names)) if bot not in self.disqualified]

    def add(self, game: Game) -> None:
        # The house bots that fill a table are rated as one.
        seating = [min(bot, len(self.names)) for bot in game.seating]
        others: tuple[int | None, ...] = (None,) * (len(seating) - 1)
        if forfeit := game.forfeit:
            self.forfeits.append(forfeit)
            if game.final:
                self.disqualified.setdefault(forfeit.bot, _reason(forfeit))
                return
            self.games[forfeit.bot] += 1
        elif seating:
            self.completed += 1
            self.games.update(seating)
            self.meetings.update(permutations(seating, 2))
        if game.loser is not None:
            loser = seating.pop(game.seating.index(game.loser))
            self._losses[loser] += 1
            self._tables[loser, others if forfeit else tuple(sorted(seating))] += 1
            self.lost_beside.update((loser, bot) for bot in seating if not forfeit)

    def disqualify(self) -> None:
        counts = Counter(forfeit.bot for forfeit in self.forfeits)
        for bot, last in {forfeit.bot: forfeit for forfeit in self.forfeits}.items():
            if keeps_forfeiting(counts[bot], self.games[bot]):
                share = f"forfeited {counts[bot]} of {self.games[bot]} games"
                self.disqualified.setdefault(bot, f"{share}; last it {_reason(last)}")

    def standings(self) -> list[Standing]:
        """The best first, and the disqualified last."""
        rated = ratings(
            self._tables, len(self.names) + 1, [b for b in self.active if self.games[b]]
        )
        forfeits, standings = Counter(forfeit.bot for forfeit in self.forfeits), []
        for bot, name in enumerate(self.names):
            games, losses, (value, (low, high)) = self.games[bot], self._losses[bot], rated[bot]
            rating = round(value, 1) if games else None
            interval = (round(low, 1), round(high, 1)) if games else None
            counts = games, losses, forfeits[bot], losses / max(games, 1)
            standings.append(
                Standing(name, rating, interval, *counts, self.disqualified.get(bot), bot)
            )
        return sorted(standings, key=lambda each: (bool(each.disqualified), -(each.rating or 0)))


def _reason(forfeit: ForfeitRecord) -> str:
    """With the last line of the details, which in a traceback names the error."""
    lines = [] if forfeit.reason.startswith("took over") else forfeit.details.strip().splitlines()
    return ": ".join([forfeit.reason, *lines[-1:]])

"""Adding up a tournament's games."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise, permutations

import msgspec

from nlk_lab.runner.results import ForfeitRecord
from nlk_lab.runner.time_limits import TOOK_OVER
from nlk_lab.tournament.entries import Entry, PassedOver
from nlk_lab.tournament.ratings import Loss, Rating, Ratings
from nlk_lab.tournament.results_file import StoredGame

FIRST_GAMES = 20  # An entrant that forfeits all of its first so many games is disqualified.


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
    entrant: int  # The results file knows the entrant by this number.
    tied_with_next: bool = False  # The games cannot tell it from the next in the standings.


class TournamentSummary(msgspec.Struct):
    """The results, as `nlk tournament --json` prints them."""

    standings: list[EntrantStanding]
    games: int
    complete: bool
    players: int
    seed: str
    rules: dict[str, str | bool]
    forfeit_records: list[ForfeitRecord]
    anchor: str | None  # This entrant's rating is 1500. With None, the mean is.
    passed_over: list[PassedOver]


class TournamentTally:
    """The counts for these entries, which are given by their numbers.

    A game counts unless one of its bots is disqualified, has been changed or has left. A forfeit is
    a loss like any other.
    """

    def __init__(
        self, entries: Mapping[int, Entry], fillers: range, games: Iterable[StoredGame]
    ) -> None:
        self.entries = entries
        self.counted = 0
        self.games: Counter[int] = Counter()
        self.meetings: Counter[tuple[int, int]] = Counter()
        # `lost_beside[a, b]` counts the games that `a` lost while `b` sat at the table.
        self.lost_beside: Counter[tuple[int, int]] = Counter()
        self.forfeits: list[ForfeitRecord] = []
        self._losses_by_bot: Counter[int] = Counter()
        self._losses_by_table: Counter[Loss] = Counter()
        self._fillers = fillers  # They are all rated as one bot, which has the first number.
        played = sorted((game for game in games if game.seating), key=lambda game: game.number)
        # Those in doubt have finished no game yet, and each has the number of its forfeits.
        self.disqualified, self.in_doubt = _disqualified(entries, played)
        self.active = [bot for bot in entries if bot not in self.disqualified]
        self._failed_to_load = {game.loser for game in played if game.final}
        counting = {*self.active, *fillers}
        for game in played:
            if counting.issuperset(game.seating):
                self._add(game)
            elif game.forfeit and game.forfeit.bot in self.disqualified:
                self.forfeits.append(game.forfeit)
                if not game.final:
                    self.games[game.forfeit.bot] += 1
                    self._losses_by_bot[game.forfeit.bot] += 1

    def has_played(self, bot: int) -> bool:
        """Return whether a bot has a game that counts, and has never failed to load."""
        return self.games[bot] > 0 and bot not in self._failed_to_load

    def standings(self, anchor: str | None) -> list[EntrantStanding]:
        """Return the standings, with the best first and the disqualified last."""
        rated = [bot for bot in self.active if self.games[bot]]
        centred = [bot for bot in rated if self.entries[bot].name == anchor] or rated
        bots = max(self._fillers.start, *self.entries) + 1
        ratings = Ratings(self._losses_by_table, bots, centred)
        forfeits = Counter(forfeit.bot for forfeit in self.forfeits)
        standings = [
            self._standing(bot, ratings.of(bot) if bot in rated else None, forfeits[bot])
            for bot in self.entries
        ]
        standings.sort(
            key=lambda each: (bool(each.disqualified), not each.interval, -(each.rating or 0))
        )
        for better, worse in pairwise(standings[: len(rated)]):
            better.tied_with_next = not ratings.differ(better.entrant, worse.entrant)
        return standings

    def _add(self, game: StoredGame) -> None:
        seated = [self._fillers.start if bot in self._fillers else bot for bot in game.seating]
        self.counted += 1
        self.games.update(seated)
        self.meetings.update(permutations(seated, 2))
        if game.forfeit:
            self.forfeits.append(game.forfeit)
        if game.loser is None:
            return
        loser = seated.pop(game.seating.index(game.loser))
        self._losses_by_bot[loser] += 1
        self._losses_by_table[loser, tuple(sorted(seated))] += 1
        self.lost_beside.update((loser, other) for other in seated)

    def _standing(self, bot: int, rating: Rating | None, forfeits: int) -> EntrantStanding:
        games, losses = self.games[bot], self._losses_by_bot[bot]
        return EntrantStanding(
            name=self.entries[bot].name,
            rating=round(rating.value, 1) if rating else None,
            interval=(round(rating.interval[0], 1), round(rating.interval[1], 1))
            if rating
            else None,
            games=games,
            losses=losses,
            forfeits=forfeits,
            rate=losses / max(games, 1),
            disqualified=self.disqualified.get(bot),
            entrant=bot,
        )


def _disqualified(
    entries: Mapping[int, Entry], played: list[StoredGame]
) -> tuple[dict[int, str], dict[int, int]]:
    """Return the reason for each bot that cannot be loaded, or forfeits all its first games.

    A game that another bot has forfeited says nothing of this one. The second result has the
    forfeits of the bots for which that is still open.
    """
    reasons = {bot: entry.problem for bot, entry in entries.items() if entry.problem}
    in_doubt = dict.fromkeys(entries.keys() - reasons.keys(), 0)
    for game in played:
        if game.forfeit is None:
            for bot in game.seating:
                in_doubt.pop(bot, None)
        elif (bot := game.forfeit.bot) in in_doubt:
            in_doubt[bot] += 1
            if game.final:
                reasons[bot] = short_reason(game.forfeit)
            elif in_doubt[bot] == FIRST_GAMES:
                last = short_reason(game.forfeit)
                reasons[bot] = f"forfeited all of its first {FIRST_GAMES} games; last it {last}"
            if bot in reasons:
                del in_doubt[bot]
    return reasons, in_doubt


def short_reason(forfeit: ForfeitRecord) -> str:
    """Return the reason with the last line of the details, which in a traceback names the error."""
    details = forfeit.details.strip().splitlines()
    timed_out = forfeit.reason.startswith(TOOK_OVER)  # Its details end with mere advice.
    if timed_out or not details:
        return forfeit.reason
    return f"{forfeit.reason}: {details[-1]}"

"""Adding up the arena's results, which may arrive in any order.

The games of one deal share their cards, so they are not independent, and the statistics take a
whole deal as one sample. Only a few outcomes of a deal are possible, so the tally counts how often
each has happened instead of keeping every deal.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import msgspec

from nlk_lab.runner.plan import Plan
from nlk_lab.runner.results import ForfeitRecord, Result
from nlk_net.statistics import ALPHA, Estimate, Sample, estimate


class BotStatistics(msgspec.Struct):
    name: str
    games: int
    losses: int  # Forfeits count as losses.
    forfeits: int
    rate: float
    interval: tuple[float, float]
    ms_per_move: float
    filler: bool


class PooledCopies(msgspec.Struct):
    """The figures of all the copies of one bot, taken together."""

    name: str
    bots: list[int]
    games: int
    losses: int
    rate: float
    interval: tuple[float, float]


class Difference(msgspec.Struct):
    bots: tuple[int, int]  # The first filler stands for the mean of all of its kind.
    difference: float  # The second bot's loss rate is subtracted from the first's.
    p: float
    significant: bool


class ArenaSummary(msgspec.Struct):
    """The results, as `nlk arena --json` prints them."""

    bots: list[BotStatistics]
    differences: list[Difference]
    games: int
    deals: int
    complete: bool
    seed: str
    rules: dict[str, str | bool]
    pooled: list[PooledCopies]
    forfeit_records: list[ForfeitRecord]


class _DealOutcome(NamedTuple):
    games: int
    losses: tuple[int, ...]  # There is one count for each bot.


class ArenaTally:
    def __init__(self, plan: Plan, planned_games: int) -> None:
        self.games = 0
        self._plan = plan
        self._planned_games = planned_games
        self._forfeits: list[ForfeitRecord] = []
        self._seconds = [0.0] * plan.seats
        self._choices = [0] * plan.seats
        # Until all the games of a deal have come, their losers are kept under its number.
        self._unfinished_deals: dict[int, list[int | None]] = defaultdict(list)
        self._finished_deals: Counter[_DealOutcome] = Counter()

    def add(self, result: Result, forfeit: ForfeitRecord | None) -> None:
        deal = result.number // self._plan.seats
        losers = self._unfinished_deals[deal]
        losers.append(result.loser)
        self.games += 1
        if forfeit:
            self._forfeits.append(forfeit)
        if len(losers) == self._plan.seats:
            self._finished_deals[self._outcome(losers)] += 1
            del self._unfinished_deals[deal]
        for seat, bot in enumerate(result.seating):
            self._seconds[bot] += result.seconds[seat]
            self._choices[bot] += result.choices[seat]

    def summary(self) -> ArenaSummary:
        outcomes = self._outcomes()
        games = sum(outcome.games * times for outcome, times in outcomes.items())
        return ArenaSummary(
            bots=[self._statistics(bot) for bot in range(self._plan.seats)],
            differences=self._differences(),
            games=games,
            deals=outcomes.total(),
            complete=games == self._planned_games,
            seed=self._plan.seed,
            rules=self._plan.rules.options(),
            pooled=self._pooled_copies(),
            forfeit_records=sorted(self._forfeits, key=lambda record: record.game),
        )

    def _statistics(self, bot: int) -> BotStatistics:
        entrant = self._plan.entrants[bot]
        rate = self._estimate(lambda deal: deal.losses[bot])
        forfeits = [record for record in self._forfeits if record.bot == bot]
        return BotStatistics(
            name=entrant.source,
            games=rate.games,
            losses=round(rate.mean * rate.games),
            forfeits=len(forfeits),
            rate=rate.mean,
            interval=rate.interval(),
            ms_per_move=round(1000 * self._seconds[bot] / max(self._choices[bot], 1), 4),
            filler=entrant.filler,
        )

    def _pooled_copies(self) -> list[PooledCopies]:
        copies = defaultdict(list)
        for bot, entrant in enumerate(self._plan.entrants):
            copies[entrant.source].append(bot)
        return [self._pool(name, bots) for name, bots in copies.items() if len(bots) > 1]

    def _pool(self, name: str, bots: list[int]) -> PooledCopies:
        samples = []
        for deal, times in self._outcomes().items():
            losses = sum(deal.losses[bot] for bot in bots)
            samples.append(Sample(times, len(bots) * deal.games, losses))
        rate = estimate(samples)
        return PooledCopies(
            name=name,
            bots=bots,
            games=rate.games,
            losses=round(rate.mean * rate.games),
            rate=rate.mean,
            interval=rate.interval(),
        )

    def _differences(self) -> list[Difference]:
        """Compare each pair of bots. The fillers of one kind, which come last, count as one."""
        groups = []
        fillers: dict[str, list[int]] = {}
        for bot, entrant in enumerate(self._plan.entrants):
            if entrant.filler:
                fillers.setdefault(entrant.source, []).append(bot)
            else:
                groups.append([bot])
        pairs = list(combinations([*groups, *fillers.values()], 2))
        pairs = [(first, second) for first, second in pairs if first in groups]
        return [self._difference(first[0], second, len(pairs)) for first, second in pairs]

    def _difference(self, bot: int, others: list[int], comparisons: int) -> Difference:
        def extra_losses(deal: _DealOutcome) -> float:
            return deal.losses[bot] - fmean(deal.losses[other] for other in others)

        gap = self._estimate(extra_losses)
        # Among many comparisons some look significant by chance, so Bonferroni's correction is
        # applied.
        p = min(1.0, gap.p_value() * comparisons)
        return Difference(bots=(bot, others[0]), difference=gap.mean, p=p, significant=p < ALPHA)

    def _estimate(self, total_of: Callable[[_DealOutcome], float]) -> Estimate:
        """Return the mean per game of a figure that `total_of` gives for a whole deal."""
        outcomes = self._outcomes().items()
        return estimate(Sample(times, deal.games, total_of(deal)) for deal, times in outcomes)

    def _outcomes(self) -> Counter[_DealOutcome]:
        """Return how often each outcome has happened, in finished and unfinished deals."""
        unfinished = Counter(self._outcome(losers) for losers in self._unfinished_deals.values())
        return self._finished_deals + unfinished

    def _outcome(self, losers: list[int | None]) -> _DealOutcome:
        losses = tuple(losers.count(bot) for bot in range(self._plan.seats))
        return _DealOutcome(len(losers), losses)

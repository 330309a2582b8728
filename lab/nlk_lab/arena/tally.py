"""Adding up the results. Their order makes no difference."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations
from statistics import fmean

import msgspec

from nlk_lab.runner.plan import Plan
from nlk_lab.runner.results import Result
from nlk_lab.runner.run import ForfeitRecord
from nlk_net.statistics import ALPHA, Estimate, Sample, estimate


class Standing(msgspec.Struct):
    name: str
    games: int
    losses: int  # the forfeits among them
    forfeits: int
    rate: float
    interval: tuple[float, float]
    ms_per_move: float
    filler: bool


class Pooled(msgspec.Struct):
    """The copies of one bot, together."""

    name: str
    bots: list[int]
    games: int
    losses: int
    rate: float
    interval: tuple[float, float]


class Difference(msgspec.Struct):
    bots: tuple[int, int]  # the first filler stands for the mean of all the fillers
    difference: float  # the first one's loss rate less the second's
    p: float
    significant: bool


class Summary(msgspec.Struct):
    bots: list[Standing]
    differences: list[Difference]
    games: int
    deals: int
    complete: bool
    seed: str
    rules: dict[str, str | bool]
    pooled: list[Pooled]
    forfeit_records: list[ForfeitRecord]


class Tally:
    def __init__(self, plan: Plan, games: int) -> None:
        self._planned = games
        self._records: list[ForfeitRecord] = []
        self.games = 0
        self._plan = plan
        self._seconds = [0.0] * plan.seats
        self._choices = [0] * plan.seats
        # A deal is each bot's losses, and last the games with no loser.
        self._open: dict[int, list[int]] = {}
        self._closed: Counter[tuple[int, ...]] = Counter()

    def add(self, result: Result, forfeit: ForfeitRecord | None) -> None:
        seats = self._plan.seats
        deal = self._open.setdefault(result.number // seats, [0] * (seats + 1))
        deal[seats if result.loser is None else result.loser] += 1
        self.games += 1
        if forfeit:
            self._records.append(forfeit)
        if sum(deal) == seats:
            self._closed[tuple(self._open.pop(result.number // seats))] += 1
        for seat, bot in enumerate(result.seating):
            self._seconds[bot] += result.seconds[seat]
            self._choices[bot] += result.choices[seat]

    def summary(self) -> Summary:
        plan = self._plan
        groups = [[bot] for bot, entrant in enumerate(plan.entrants) if not entrant.filler]
        if len(groups) < plan.seats:
            groups.append(list(range(len(groups), plan.seats)))
        pairs = list(combinations(groups, 2))
        whole, copies = self._estimate(sum), defaultdict(list)
        for bot, entrant in enumerate(plan.entrants):
            copies[entrant.source].append(bot)
        return Summary(
            bots=[self._standing(bot) for bot in range(plan.seats)],
            differences=[self._difference(*pair, len(pairs)) for pair in pairs],
            games=whole.games,
            deals=whole.deals,
            complete=whole.games == self._planned,
            seed=plan.seed,
            rules=plan.rules.options(),
            pooled=[self._pooled(name, bots) for name, bots in copies.items() if len(bots) > 1],
            forfeit_records=sorted(self._records, key=lambda record: record.game),
        )

    def _pooled(self, name: str, bots: list[int]) -> Pooled:
        losses = estimate(
            Sample(count, len(bots) * sum(deal), sum(deal[bot] for bot in bots))
            for deal, count in self._deals().items()
        )
        total = round(losses.mean * losses.games)
        return Pooled(name, bots, losses.games, total, losses.mean, losses.interval())

    def _standing(self, bot: int) -> Standing:
        losses, entrant = self._estimate(lambda deal: deal[bot]), self._plan.entrants[bot]
        return Standing(
            name=entrant.source,
            games=losses.games,
            losses=round(losses.mean * losses.games),
            forfeits=sum(record.bot == bot for record in self._records),
            rate=losses.mean,
            interval=losses.interval(),
            ms_per_move=round(1000 * self._seconds[bot] / max(self._choices[bot], 1), 4),
            filler=entrant.filler,
        )

    def _difference(self, first: list[int], second: list[int], pairs: int) -> Difference:
        gap = self._estimate(lambda deal: deal[first[0]] - fmean(deal[bot] for bot in second))
        p = min(1.0, gap.p_value() * pairs)  # Bonferroni: many pairs make many flukes
        return Difference((first[0], second[0]), gap.mean, p, p < ALPHA)

    def _estimate(self, total: Callable[[Sequence[int]], float]) -> Estimate:
        return estimate(Sample(n, sum(deal), total(deal)) for deal, n in self._deals().items())

    def _deals(self) -> Counter[tuple[int, ...]]:
        return self._closed + Counter(map(tuple, self._open.values()))

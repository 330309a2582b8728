"""Adding up the results. Their order makes no difference."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import combinations
from statistics import fmean

import msgspec

from nlk_lab.arena.plan import Plan
from nlk_lab.arena.results import Result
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


class Tally:
    def __init__(self, plan: Plan) -> None:
        self.games = 0
        self.forfeits = [0] * plan.seats
        self._plan = plan
        self._seconds = [0.0] * plan.seats
        self._choices = [0] * plan.seats
        # A deal is each bot's losses, and last the games with no loser.
        self._open: dict[int, list[int]] = {}
        self._closed: Counter[tuple[int, ...]] = Counter()

    def add(self, result: Result) -> None:
        seats = self._plan.seats
        deal = self._open.setdefault(result.number // seats, [0] * (seats + 1))
        deal[seats if result.loser is None else result.loser] += 1
        self.games += 1
        if result.forfeit and result.loser is not None:
            self.forfeits[result.loser] += 1
        if sum(deal) == seats:
            self._closed[tuple(self._open.pop(result.number // seats))] += 1
        for bot in range(seats):
            self._seconds[bot] += result.seconds[bot]
            self._choices[bot] += result.choices[bot]

    def summary(self) -> Summary:
        plan = self._plan
        groups = [[bot] for bot, entrant in enumerate(plan.entrants) if not entrant.filler]
        if len(groups) < plan.seats:
            groups.append(list(range(len(groups), plan.seats)))
        pairs = list(combinations(groups, 2))
        whole = self._estimate(sum)
        return Summary(
            bots=[self._standing(bot) for bot in range(plan.seats)],
            differences=[self._difference(*pair, len(pairs)) for pair in pairs],
            games=whole.games,
            deals=whole.deals,
            complete=whole.games == plan.games,
            seed=plan.seed,
            rules=plan.rules.options(),
        )

    def _standing(self, bot: int) -> Standing:
        losses, entrant = self._estimate(lambda deal: deal[bot]), self._plan.entrants[bot]
        return Standing(
            name=entrant.source,
            games=losses.games,
            losses=round(losses.mean * losses.games),
            forfeits=self.forfeits[bot],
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
        deals = self._closed + Counter(map(tuple, self._open.values()))
        return estimate(Sample(count, sum(deal), total(deal)) for deal, count in deals.items())

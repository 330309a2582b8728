"""Intervals and tests for rates that were measured over repeated deals.

The games of one deal are not independent, so the deal is the unit of sampling.
"""

import math
from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

ALPHA = 0.05
_NORMAL_FROM = 1000  # degrees of freedom


class Sample(NamedTuple):
    """So many `deals`, each of which had these games and this total."""

    deals: int
    games: int
    total: float


class Estimate(NamedTuple):
    mean: float  # per game
    variance: float  # of that mean
    deals: int
    games: int

    def interval(self) -> tuple[float, float]:
        """For a rate: Wilson's, with as many games as independent ones would be worth."""
        if self.deals < 2:
            return 0, 1
        rate, t = self.mean, _t_quantile(self.deals - 1)
        smoothed = (rate * self.games + 1) / (self.games + 2)
        pull = t * t * self.variance / (smoothed * (1 - smoothed))
        spread = math.sqrt(pull * rate * (1 - rate) + pull * pull / 4)
        low, high = ((rate + pull / 2 + side * spread) / (1 + pull) for side in (-1, 1))
        return min(max(low, 0), rate), max(min(high, 1), rate)

    def p_value(self) -> float:
        """For a difference: the chance of one this large between equals."""
        if self.deals < 2:
            return 1
        return _t_tails(abs(self.mean) / math.sqrt(self.variance), self.deals - 1)


def estimate(samples: Iterable[Sample]) -> Estimate:
    samples = sorted(samples)  # so that rounding does not depend on the order of the results
    deals = sum(sample.deals for sample in samples)
    games = sum(sample.deals * sample.games for sample in samples)
    if not games:
        return Estimate(0, math.inf, 0, 0)
    mean = sum(sample.deals * sample.total for sample in samples) / games
    squares = sum(sample.deals * (sample.total - mean * sample.games) ** 2 for sample in samples)
    # Plus one, so that a few deals with the same result do not give a variance of zero.
    return Estimate(mean, (squares * deals / max(deals - 1, 1) + 1) / games**2, deals, games)


def _t_tails(t: float, freedom: int) -> float:
    """Both tails of Student's distribution, from its finite series in the angle."""
    if freedom >= _NORMAL_FROM:
        return 2 * NormalDist().cdf(-t)
    angle, odd = math.atan(t / math.sqrt(freedom)), freedom % 2
    term, series = math.cos(angle) ** odd, 0.0
    for power in range(odd, freedom - 1, 2):
        series += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    inside = math.sin(angle) * series
    return max(0, 1 - (2 / math.pi * (angle + inside) if odd else inside))


def _t_quantile(freedom: int) -> float:
    low, high = 0.0, 16.0
    while high - low > 1e-6:
        middle = (low + high) / 2
        low, high = (middle, high) if _t_tails(middle, freedom) > ALPHA else (low, middle)
    return high

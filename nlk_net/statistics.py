"""Intervals and tests for rates that were measured over repeated deals.

The games of one deal are not independent, so the deal is the unit of sampling.
"""

import math
from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

ALPHA = 0.05
_NORMAL_FROM = 1000  # From this many degrees of freedom on, Student's distribution is the normal.


class Sample(NamedTuple):
    """A number of `deals` that came out alike: each had `games` games, which summed to `total`."""

    deals: int
    games: int
    total: float


class Estimate(NamedTuple):
    mean: float  # The mean is taken per game.
    variance: float  # The variance is that of the mean, and not of one game.
    deals: int
    games: int

    def interval(self) -> tuple[float, float]:
        """Return the 95% interval of a rate.

        It is Wilson's interval, for the number of independent games that would give this variance.
        """
        if self.deals < 2:
            return 0, 1
        rate = self.mean
        t = _t_quantile(self.deals - 1)
        smoothed = (rate * self.games + 1) / (self.games + 2)
        # The weight is Wilson's t² / n, where n is that number of games.
        weight = t * t * self.variance / (smoothed * (1 - smoothed))
        spread = math.sqrt(weight * rate * (1 - rate) + weight * weight / 4)
        low = (rate + weight / 2 - spread) / (1 + weight)
        high = (rate + weight / 2 + spread) / (1 + weight)
        return min(max(low, 0), rate), max(min(high, 1), rate)

    def p_value(self) -> float:
        """Return the chance of a difference as large as `mean` between equal players."""
        if self.deals < 2:
            return 1
        return _t_tails(abs(self.mean) / math.sqrt(self.variance), self.deals - 1)


def estimate(samples: Iterable[Sample]) -> Estimate:
    """Return the mean per game of these samples, with its variance."""
    samples = sorted(samples)  # Rounding must not depend on the order of the results.
    deals = sum(sample.deals for sample in samples)
    games = sum(sample.deals * sample.games for sample in samples)
    if not games:
        return Estimate(0, math.inf, 0, 0)
    mean = sum(sample.deals * sample.total for sample in samples) / games
    squares = sum(sample.deals * (sample.total - mean * sample.games) ** 2 for sample in samples)
    # One is added, so that a few deals with the same result do not give a variance of zero.
    return Estimate(mean, (squares * deals / max(deals - 1, 1) + 1) / games**2, deals, games)


def _t_tails(t: float, freedom: int) -> float:
    """Return the chance in both tails of Student's distribution, from its finite series."""
    if freedom >= _NORMAL_FROM:
        return 2 * NormalDist().cdf(-t)
    angle = math.atan(t / math.sqrt(freedom))
    first_power = freedom % 2
    term = math.cos(angle) ** first_power
    series = 0.0
    for power in range(first_power, freedom - 1, 2):
        series += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    inside = math.sin(angle) * series
    if freedom % 2 == 1:
        inside = 2 / math.pi * (angle + inside)
    return max(0, 1 - inside)


def _t_quantile(freedom: int) -> float:
    """Return the t whose two tails hold `ALPHA`, by bisection."""
    low, high = 0.0, 16.0
    while high - low > 1e-6:
        middle = (low + high) / 2
        if _t_tails(middle, freedom) > ALPHA:
            low = middle
        else:
            high = middle
    return high

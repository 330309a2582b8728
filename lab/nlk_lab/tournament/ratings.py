"""Ratings with intervals, from who lost at which table.

Each bot has a weight, and at any table the chance that it is the loser is its share of the weights
there. This is Luce's choice model. The fit looks for the logarithms of the weights that make the
losses that happened most likely, with a weak prior that pulls each towards zero. That likelihood
has a single peak, which Newton's method finds in a few steps. The sharper the peak, the surer the
ratings: the inverse of its curvature is their covariance, which gives the intervals.

Only the ratios of the weights matter, so a rating is stated relative to the mean of the bots. The
scale is Elo's, on which 400 points more means a tenth of the weight.
"""

from collections.abc import Mapping, Sequence
from math import sqrt
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nlk_net.rating_scale import MEAN_RATING, POINTS_PER_LOG_WEIGHT

_PRIOR_PRECISION = 1 / 3.0**2  # The prior keeps the rating of a bot that never loses finite.
_Z_FOR_95_PERCENT = 1.96
_MAX_STEPS = 100
_TOLERANCE = 1e-6

# A loss is the loser and the others at the table.
Loss: TypeAlias = tuple[int, tuple[int, ...]]
_Floats: TypeAlias = NDArray[np.floating[Any]]


class Rating(NamedTuple):
    value: float
    interval: tuple[float, float]


class Ratings:
    """The ratings of so many bots, such that those in `centred` have a mean of 1500.

    `losses` says how many times each loss happened.
    """

    def __init__(self, losses: Mapping[Loss, int], bots: int, centred: Sequence[int]) -> None:
        log_weights, covariance = _fit(_Likelihood(losses, bots), bots)
        # Row `i` of this matrix takes the mean of the centred bots away from bot `i`.
        centring = np.identity(bots)
        if centred:
            centring[:, list(centred)] -= 1 / len(centred)
        self._values = MEAN_RATING - POINTS_PER_LOG_WEIGHT * (centring @ log_weights)
        self._covariance = POINTS_PER_LOG_WEIGHT**2 * (centring @ covariance @ centring.T)

    def of(self, bot: int) -> Rating:
        value, spread = float(self._values[bot]), _spread(self._covariance[bot, bot])
        return Rating(value, (value - spread, value + spread))

    def differ(self, one: int, other: int) -> bool:
        """Return whether the 95% interval of the difference of two ratings leaves out zero."""
        covariance = self._covariance
        variance = covariance[one, one] + covariance[other, other] - 2 * covariance[one, other]
        return bool(abs(self._values[one] - self._values[other]) > _spread(variance))


def _spread(variance: float) -> float:
    return _Z_FOR_95_PERCENT * sqrt(max(variance, 0))


class _Likelihood:
    """The logarithm of the chance of the losses, as a function of the logarithms of the weights."""

    def __init__(self, losses: Mapping[Loss, int], bots: int) -> None:
        # Each row is a table, with the loser first.
        tables = [[loser, *others] for loser, others in losses]
        self._tables = np.array(tables, dtype=np.intp) if tables else np.empty((0, 1), np.intp)
        self._times = np.array(list(losses.values()), dtype=np.float64)
        self._bots = bots

    def derivatives(self, log_weights: _Floats) -> tuple[_Floats, _Floats]:
        """Return the slope, and the curvature, which is the second derivative negated."""
        tables, size = self._tables, self._bots
        weights = np.exp(log_weights)[tables]
        chances = weights / weights.sum(axis=1, keepdims=True)
        expected = self._times[:, np.newaxis] * chances

        # The slope is each bot's real losses minus those that the weights predict.
        real_losses = np.bincount(tables[:, 0], self._times, minlength=size)
        expected_losses = np.bincount(tables.ravel(), expected.ravel(), minlength=size)
        slope = np.subtract(real_losses, expected_losses, dtype=np.float64)

        # The curvature is the covariance of the predicted losses, summed over the tables.
        curvature = np.diag(expected_losses).astype(np.float64)
        for seat in range(tables.shape[1]):
            pairs = (tables[:, [seat]], tables)
            np.subtract.at(curvature, pairs, expected[:, [seat]] * chances)
        return slope, curvature


def _fit(likelihood: _Likelihood, bots: int) -> tuple[_Floats, _Floats]:
    """Return the likeliest logarithms of the weights, and their covariance."""
    log_weights = np.zeros(bots)
    for _ in range(_MAX_STEPS):
        slope, curvature = likelihood.derivatives(log_weights)
        covariance = np.linalg.inv(curvature + _PRIOR_PRECISION * np.identity(bots))
        step = covariance @ (slope - _PRIOR_PRECISION * log_weights)
        longest = np.abs(step).max()
        # Far from the peak a whole step can overshoot, so no logarithm moves by more than 1.
        log_weights += step / max(1, longest)
        if longest < _TOLERANCE:
            break
    return log_weights, covariance

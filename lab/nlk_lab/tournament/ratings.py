"""Ratings with intervals, from who lost at which table.

Each bot has a weight, and loses a game in proportion to it: Luce's choice model. The logarithms of
the weights are fitted by Newton's method, and the curvature there gives their covariance.
"""

from collections.abc import Mapping, Sequence
from math import exp, log, sqrt
from operator import mul
from typing import NamedTuple, TypeAlias

MEAN_RATING = 1500
_POINTS = 400 / log(10)  # so 400 points more is a tenth of the losses, as in Elo's scale
_PRIOR = 1 / 3.0**2  # a precision. It keeps the rating of a bot that never loses finite.
_Z = 1.96

# The loser, and then the others. None stands for a bot of rating 1500.
Table: TypeAlias = tuple[int, tuple[int | None, ...]]


class Rating(NamedTuple):
    value: float
    interval: tuple[float, float]


def ratings(losses: Mapping[Table, int], bots: int, centred: Sequence[int]) -> list[Rating]:
    """Relative to the mean of the `centred` bots."""
    logs = [0.0] * bots
    for _ in range(100):
        slope, curvature = _derivatives(losses, logs)
        covariance = _inverse(curvature)
        steps = [sum(map(mul, row, slope)) for row in covariance]
        longest = max(map(abs, steps))
        logs = [old + step / max(1, longest) for old, step in zip(logs, steps, strict=True)]
        if longest < 1e-6:
            break
    shares = [(bot in centred) / max(len(centred), 1) for bot in range(bots)]
    mean = sum(map(mul, shares, logs))
    with_mean = [sum(map(mul, row, shares)) for row in covariance]
    of_mean, found = sum(map(mul, with_mean, shares)), []
    for bot in range(bots):
        value = MEAN_RATING - _POINTS * (logs[bot] - mean)
        spread = _Z * _POINTS * sqrt(max(0, covariance[bot][bot] - 2 * with_mean[bot] + of_mean))
        found.append(Rating(value, (value - spread, value + spread)))
    return found


def _derivatives(
    losses: Mapping[Table, int], logs: list[float]
) -> tuple[list[float], list[list[float]]]:
    """Of the log posterior; the second with its sign turned."""
    weights, bots = list(map(exp, logs)), range(len(logs))
    slope = [-_PRIOR * value for value in logs]
    curvature = [[_PRIOR * (row == column) for column in bots] for row in bots]
    for (loser, others), times in losses.items():
        seated = [loser, *(bot for bot in others if bot is not None)]
        total = sum(weights[bot] for bot in seated) + others.count(None)
        slope[loser] += times
        for bot in seated:
            expected, row = times * weights[bot] / total, curvature[bot]
            slope[bot] -= expected
            row[bot] += expected
            for other in seated:
                row[other] -= expected * weights[other] / total
    return slope, curvature


def _inverse(matrix: list[list[float]]) -> list[list[float]]:
    """In place, by Gauss and Jordan. It is positive definite, so it needs no pivoting."""
    for n, row in enumerate(matrix):
        pivot, row[n] = row[n], 1.0
        row[:] = [value / pivot for value in row]
        for other in matrix:
            if other is not row and (factor := other[n]):
                other[n] = 0.0
                other[:] = [value - factor * part for value, part in zip(other, row, strict=True)]
    return matrix

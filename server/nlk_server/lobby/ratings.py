"""Ratings that are brought up to date after each game, on the scale of `nlk_net.rating_scale`.

A tournament fits all its games at once. A host has no last game, so it keeps a normal distribution
for each player's strength. After a game, Bayes' rule weighs that by the chance of what happened to
the player, and the result's mean and standard deviation are the new rating.

Surviving is likelier the stronger one is, so it can only move the mean up.
"""

from collections.abc import Mapping, Sequence
from math import exp, hypot, log, pi, sqrt
from statistics import fmean
from typing import TypeVar

import msgspec

from nlk_net.rating_scale import MEAN_RATING, POINTS_PER_LOG_WEIGHT

Key = TypeVar("Key")

# A strength may change by about this many points in a game. Without that, a rating would in the
# end stand still, however much its player had improved.
DRIFT = 0.5
# A distribution is tried at these many standard deviations from its mean.
_STEPS = [step / 2 for step in range(-10, 11)]
_DENSITIES = [exp(-(step**2) / 2) for step in _STEPS]


class Rating(msgspec.Struct, frozen=True, gc=False):
    value: float = float(MEAN_RATING)
    uncertainty: float = 500.0  # It is the standard deviation.


def after_game(
    ratings: Mapping[Key, Rating], seats: Sequence[Key], loser: Key
) -> dict[Key, Rating]:
    """Return the new ratings. A level of house bot is one player, which may have several seats."""
    # The logarithm of each player's weight, for all their seats together.
    log_weights = {
        key: log(seats.count(key)) - (rating.value - MEAN_RATING) / POINTS_PER_LOG_WEIGHT
        for key, rating in ratings.items()
    }
    if len(ratings) == 1:
        return dict(ratings)  # Playing against oneself shows nothing.
    new = {}
    for key, rating in ratings.items():
        weights = {other: exp(log_weights[other]) for other in ratings if other != key}
        total = sum(weights.values())
        # The others count as one opponent, in whom each has the share of their weight.
        doubt = hypot(*(ratings[other].uncertainty * weights[other] / total for other in weights))
        lead = log(total) - log_weights[key]
        new[key] = _updated(rating, lead, doubt, lost=key == loser)
    return new


def _updated(rating: Rating, lead: float, doubt: float, *, lost: bool) -> Rating:
    """Return one player's new rating.

    `lead` is the logarithm of the odds that they survive, by the ratings. `doubt` is the
    uncertainty of their opponents, in points.
    """
    uncertainty = hypot(rating.uncertainty, DRIFT)
    # Doubt about the opponents brings the odds nearer to even. The factor is that of Glicko.
    flattening = 1 / sqrt(1 + 3 * (doubt / POINTS_PER_LOG_WEIGHT / pi) ** 2)
    offsets = [step * uncertainty for step in _STEPS]
    beliefs = []
    for offset, density in zip(offsets, _DENSITIES, strict=True):
        odds = exp(flattening * (lead + offset / POINTS_PER_LOG_WEIGHT))
        beliefs.append(density * (1 if lost else odds) / (1 + odds))
    shift = fmean(offsets, beliefs)
    variance = fmean([(offset - shift) ** 2 for offset in offsets], beliefs)
    # Where surviving was all but certain, rounding could give the shift the wrong sign.
    return Rating(rating.value + (shift if lost else max(0, shift)), sqrt(variance))

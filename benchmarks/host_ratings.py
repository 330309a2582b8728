"""How often the host's ratings are as near to planted strengths as they state."""

from collections.abc import Iterator
from random import Random
from statistics import fmean

from nlk_server.lobby.ladder import seating_order
from nlk_server.lobby.ratings import Rating, after_game

_PLAYERS = 16
_SEATS = 4
_Z_FOR_95_PERCENT = 1.96


def host_ratings(runs: int = 50) -> None:
    stops = [20, 100, 1000]
    print(f"95% intervals after {stops} games each, of {runs * _PLAYERS} planted strengths")
    for spread in (150, 350):
        for ladder in (False, True):
            shares = coverage(stops, runs, spread, ladder=ladder)
            seating = "the ladder's seating" if ladder else "random tables"
            print(f"Spread {spread}, {seating}:", ", ".join(f"{share:.1%}" for share in shares))


def coverage(stops: list[int], runs: int, spread: float, *, ladder: bool) -> list[float]:
    """Return the share of intervals that hold the strength, after each number of games."""
    covered: dict[int, list[bool]] = {games: [] for games in stops}
    for seed in range(runs):
        random = Random(seed)
        strengths = [random.gauss(0, spread) for _ in range(_PLAYERS)]
        rounds = _rounds(strengths, random, ladder=ladder)
        for games, ratings in zip(range(1, max(stops) + 1), rounds, strict=False):
            if games in covered:
                covered[games] += _are_covered(strengths, ratings)
    return [fmean(covered[games]) for games in stops]


def _rounds(strengths: list[float], random: Random, *, ladder: bool) -> Iterator[dict[int, Rating]]:
    """Yield the ratings each time that everybody has played one more game."""
    ratings = dict.fromkeys(range(_PLAYERS), Rating())
    while True:
        order = random.sample(range(_PLAYERS), _PLAYERS)
        if ladder:
            order.sort(key=lambda player: seating_order(ratings[player], random))
        for start in range(0, _PLAYERS, _SEATS):
            table = order[start : start + _SEATS]
            (loser,) = random.choices(table, [10 ** (-strengths[each] / 400) for each in table])
            ratings |= after_game({each: ratings[each] for each in table}, table, loser)
        yield ratings


def _are_covered(strengths: list[float], ratings: dict[int, Rating]) -> list[bool]:
    # Games show only differences, so both sides are measured from their means.
    offset = fmean(rating.value for rating in ratings.values()) - fmean(strengths)
    return [
        abs(rating.value - offset - strengths[player]) < _Z_FOR_95_PERCENT * rating.uncertainty
        for player, rating in ratings.items()
    ]

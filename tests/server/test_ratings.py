"""The host's ratings, which follow the tournament's model game by game."""

from collections import Counter
from random import Random
from statistics import fmean

import pytest

from benchmarks.host_ratings import coverage
from nlk_lab.tournament.ratings import Ratings
from nlk_server.lobby.ratings import Rating, after_game


def planted_games(weights, games):
    random = Random(1)
    return random.choices(range(len(weights)), weights, k=games)


def rated(losers, seats):
    ratings = dict.fromkeys(seats, Rating())
    for loser in losers:
        ratings = after_game(ratings, seats, seats[loser])
    return ratings


def test_surviving_never_lowers_a_rating_and_losing_never_raises_one():
    random = Random(1)
    for _ in range(1000):
        seats = random.choices(range(9), k=random.randint(4, 9))
        before = {
            key: Rating(random.uniform(-6000, 9000), random.choice([1, 15, 144, 500]))
            for key in seats
        }
        loser = random.choice(seats)
        for key, rating in after_game(before, seats, loser).items():
            change = rating.value - before[key].value
            assert change < 1e-9 if key == loser else change >= 0
            assert 0 < rating.uncertainty < 501


@pytest.mark.parametrize("ladder", [False, True])
def test_intervals_cover_planted_strengths(ladder):
    for share in coverage([20, 100], runs=25, spread=150, ladder=ladder):
        assert 0.9 < share < 0.98


def test_many_games_among_the_same_players_agree_with_a_tournaments_fit():
    losers = planted_games([1, 4, 8, 8], 2000)
    losses = Counter((loser, tuple({0, 1, 2, 3} - {loser})) for loser in losers)
    ratings = rated(losers, range(4)).values()
    offset = fmean(rating.value for rating in ratings) - 1500
    fitted = map(Ratings(losses, 4, range(4)).of, range(4))
    for ours, (value, (low, high)) in zip(ratings, fitted, strict=True):
        assert low < ours.value - offset < high
        assert abs(ours.value - offset - value) < ours.uncertainty < 25


def test_a_level_with_three_seats_is_rated_by_one_seats_strength():
    ratings = rated(planted_games([1, 2, 2, 2], 2000), ["Ann", "normal", "normal", "normal"])
    assert ratings["Ann"].value - ratings["normal"].value == pytest.approx(120, abs=30)


def test_a_settled_rating_follows_a_player_who_improves():
    losers = planted_games([1, 1, 1, 1], 5000) + planted_games([1, 3, 3, 3], 2500)
    ratings = rated(losers, range(4))
    assert ratings[0].value - ratings[1].value == pytest.approx(191, abs=40)

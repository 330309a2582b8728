from collections import Counter
from random import Random

import pytest

from nlk_net.statistics import Sample, _t_quantile, estimate


def of_deals(totals):
    return estimate(Sample(deals, 4, total) for total, deals in Counter(totals).items())


@pytest.mark.parametrize(
    ("freedom", "quantile"), [(1, 12.706), (2, 4.303), (5, 2.571), (30, 2.042), (5000, 1.960)]
)
def test_the_quantiles_are_those_of_the_tables(freedom, quantile):
    assert _t_quantile(freedom) == pytest.approx(quantile, abs=0.001)


@pytest.mark.parametrize(
    ("rate", "weights"),
    [
        (0.25, [81, 108, 54, 12, 1]),
        (0.25, [3, 0, 0, 0, 1]),
        (0.25, [1, 8, 1, 0, 0]),
        (0.01, [96, 4, 0, 0, 0]),
    ],
)
def test_an_interval_covers_the_truth_however_alike_a_deals_games_are(rate, weights):
    random = Random(0)
    runs = [of_deals(random.choices(range(5), weights, k=60)).interval() for _ in range(400)]
    assert 0.93 <= sum(low <= rate <= high for low, high in runs) / len(runs) < 1


def test_deals_whose_games_all_go_alike_count_as_one_game_each():
    low, high = of_deals([4] * 250 + [0] * 750).interval()
    assert (low, high) == pytest.approx((0.224, 0.278), abs=0.001)  # Wilson's for 250 of 1,000


def test_few_deals_prove_little():
    assert of_deals([0]).interval() == (0, 1)
    assert of_deals([0] * 5).interval()[1] > 0.15
    assert of_deals([1, 1]).p_value() > 0.05
    assert of_deals([1] * 30).p_value() < 0.001

import json
from collections import Counter
from random import Random

import pytest

from nlk_lab.compare.sequential import ERROR, SequentialTest
from tests.support.processes import TIMEOUT


def compare(nlk, *arguments):
    options = ["--seed", 1, "--move-seconds", TIMEOUT, "--json"]
    return json.loads(nlk.start("compare", *arguments, *options).finish())


@pytest.mark.parametrize(("truth", "right"), [(0, "same"), (-0.1, "better"), (0.1, "worse")])
def test_the_sequential_test_errs_no_more_than_it_says(truth, right):
    random, verdicts = Random(1), Counter()
    for _ in range(400):
        test = SequentialTest(margin=0.1)
        while test.verdict == "undecided":
            test.add((random.random() < 0.25 + truth) - (random.random() < 0.25))
        verdicts[test.verdict] += 1
    assert verdicts[right] >= 400 * (1 - ERROR) - 4


def test_each_verdict_whatever_the_jobs(nlk):
    (nlk.folder / "twin.py").write_text("from nlk_net.bots import normal as choose")
    better = compare(nlk, "normal", "easy", "--jobs", 1)
    assert (better["verdict"], better) == ("better", compare(nlk, "normal", "easy", "--jobs", 3))
    assert better["games"] < 1000
    same = compare(nlk, "twin.py", "normal", "--margin", "5%", "--against", "easy")
    assert (same["verdict"], same["difference"]) == ("same", 0)
    assert compare(nlk, "normal", "easy", "--games", 6)["verdict"] == "undecided"
    worse = nlk.start("compare", "easy", "normal", "--players", 6, "--seed", 1)
    assert "Verdict: worse" in worse.finish()
    assert "such as 2%" in nlk.fails("compare", "easy", "easy", "--margin", "lots")


def test_the_interval_holds_the_truth_wherever_the_test_stops():
    random, covered = Random(2), 0
    for truth in [0, 0.05, 0.1, -0.2] * 100:
        test = SequentialTest(margin=0.1)
        while test.verdict == "undecided":
            test.add((random.random() < 0.25 + truth) - (random.random() < 0.25))
        low, high = test.interval
        assert high - low < 1.2
        covered += low <= truth <= high
    assert covered >= 400 * (1 - ERROR)


def test_several_opponents_fill_the_seats_in_turn(nlk):
    against = ["--against", "easy", "--against", "normal"]
    assert compare(nlk, "normal", "easy", *against)["against"] == "easy, normal"
    arena = json.loads(nlk.start("arena", "easy", *against, "--games", 8, "--json").finish())
    assert [bot["name"] for bot in arena["bots"]] == ["easy", "easy", "normal", "easy"]

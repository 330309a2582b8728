"""Comparisons, tournaments and learning: their errors and their speed."""

import json
import subprocess
import tempfile
import time
from collections import Counter
from math import log10
from pathlib import Path
from random import Random
from statistics import NormalDist, fmean

import numpy as np

from benchmarks.processes import NLK
from nlk_lab import rl
from nlk_lab.compare.sequential import ERROR, SequentialTest
from nlk_lab.tournament.ratings import MEAN_RATING, Loss, ratings
from nlk_lab.tournament.schedule import Schedule

_MARGIN, _RATE = 0.02, 0.22
_SLIPPING = """
from nlk_net.bots import easy, normal

def choose(turn):
    return (easy if turn.random.random() < {share} else normal)(turn)
"""


def verdicts(runs: int = 1000) -> None:
    """Simulated bots, which on half of the deals have the same luck."""
    random, z = Random(1), NormalDist().inv_cdf
    for truth in (0, -_MARGIN, _MARGIN, -2.5 * _MARGIN):
        tests, squares = [SequentialTest(_MARGIN) for _ in range(runs)], 0
        for test in tests:
            while test.verdict == "undecided":
                luck = random.random()
                other = luck if random.random() < 0.5 else random.random()
                test.add(difference := (luck < _RATE + truth) - (other < _RATE))
                squares += difference * difference
        deals = fmean(test.deals for test in tests)
        fixed = (z(1 - ERROR / 2) + z(1 - ERROR)) ** 2 * squares / runs / deals / _MARGIN**2
        counts = dict(Counter(test.verdict for test in tests))
        print(f"A difference of {truth:+.0%}: {counts}; {deals:,.0f} deals, not {fixed:,.0f}")


def intervals(runs: int = 200) -> None:
    """Simulated tournaments of 16 with planted strengths."""
    random, bots, covered = Random(1), range(16), []
    schedule = Schedule(bots, (), 4, Counter(), Counter(), random)
    tables = [game.seating for batch in schedule.batches(range(10_000)) for game in batch]
    for _ in range(runs):
        weights, losses = [random.lognormvariate(0, 1) for _ in bots], Counter[Loss]()
        for table in tables:
            (loser,) = random.choices(table, [weights[bot] for bot in table])
            losses[loser, tuple(sorted(set(table) - {loser}))] += 1
        mean = fmean(map(log10, weights))
        for weight, (_, (low, high)) in zip(weights, ratings(losses, 16, bots), strict=True):
            covered.append(low < MEAN_RATING - 400 * (log10(weight) - mean) < high)
    print(f"Intervals cover {fmean(covered):.1%} of {len(covered):,} planted strengths")


def tournament() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for number in range(16):
            Path(folder, f"{number}.py").write_text(_SLIPPING.format(share=number / 30))
        command, start = [NLK, "tournament", ".", "--json", "--jobs", "2"], time.perf_counter()
        out = subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout
    order = " ".join(each["name"] for each in json.loads(out)["standings"])
    print(f"16 files, 10,000 games: {time.perf_counter() - start:.0f} s. Best first: {order}")


def learning() -> None:
    envs, random = rl.vector_env(512), np.random.default_rng(1)
    _, info = envs.reset(seed=1)
    start = time.process_time()
    for _ in range(2000):
        *_, info = envs.step((info["action_mask"] * (1 + random.random(64))).argmax(axis=1))
    print(
        f"Vector environment: {512 * 2000 / (time.process_time() - start):,.0f} decisions a second"
    )
    env, start = rl.single_env(), time.process_time()
    over = True
    for _ in range(5000):
        info = env.reset()[1] if over else info
        _, _, over, _, info = env.step(info["action_mask"].argmax())
    print(f"Single environment: {5000 / (time.process_time() - start):,.0f} decisions a second")

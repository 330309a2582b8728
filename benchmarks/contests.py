"""Comparisons, tournaments and learning: their errors and their speed."""

import subprocess
import tempfile
import time
from collections import Counter
from contextlib import suppress
from itertools import combinations
from math import comb, log10
from pathlib import Path
from random import Random
from statistics import NormalDist, fmean

import numpy as np
import psutil

from benchmarks.processes import NLK
from nlk_lab import rl
from nlk_lab.compare.sequential import ERROR, SequentialTest
from nlk_lab.tournament.ratings import Loss, Ratings
from nlk_lab.tournament.results_file import open_results
from nlk_lab.tournament.schedule import Schedule
from nlk_net.rating_scale import MEAN_RATING

_MARGIN = 0.02
_LOSS_RATE = 0.22
# A bot that makes a share of its moves at random.
_SLIPPING = """
from nlk_net.bots import easy, normal

def choose(turn):
    return (easy if turn.random.random() < {share} else normal)(turn)
"""


def verdicts(runs: int = 1000) -> None:
    """Run comparisons of simulated bots, and count the verdicts and the deals that they take."""
    random = Random(1)
    for truth in (0, -_MARGIN, _MARGIN, -2.5 * _MARGIN):
        tests = [SequentialTest(_MARGIN) for _ in range(runs)]
        squares = 0
        for test in tests:
            while test.verdict == "undecided":
                difference = _simulated_deal(truth, random)
                test.add(difference)
                squares += difference**2
        deals = fmean(test.deals for test in tests)
        fixed = _deals_of_a_fixed_test(variance=squares / runs / deals)
        counts = dict(Counter(test.verdict for test in tests))
        print(f"A difference of {truth:+.0%}: {counts}; {deals:,.0f} deals, not {fixed:,.0f}")


def _simulated_deal(truth: float, random: Random) -> int:
    """Return 1 if only the new bot loses a deal, -1 if only the old one does, and else 0.

    The new bot's loss rate is higher by `truth`. On half of the deals both have the same luck.
    """
    new_luck = random.random()
    old_luck = new_luck if random.random() < 0.5 else random.random()
    new_loses = new_luck < _LOSS_RATE + truth
    old_loses = old_luck < _LOSS_RATE
    if new_loses == old_loses:
        return 0
    return 1 if new_loses else -1


def _deals_of_a_fixed_test(variance: float) -> float:
    """Return how many deals a test of fixed length needs, for the same margin and errors."""
    quantile = NormalDist().inv_cdf
    return (quantile(1 - ERROR / 2) + quantile(1 - ERROR)) ** 2 * variance / _MARGIN**2


def intervals(runs: int = 200) -> None:
    """Simulate tournaments of 16, and count the intervals that hold a bot's planted strength."""
    random = Random(1)
    bots = range(16)
    covered = 0
    schedule = Schedule(bots, (), 4, Counter(), Counter(), random)
    tables = [game.seating for batch in schedule.batches(range(10_000)) for game in batch]
    for _ in range(runs):
        # A bot loses in proportion to its weight.
        weights = [random.lognormvariate(0, 1) for _ in bots]
        losses = Counter[Loss]()
        for table in tables:
            (loser,) = random.choices(table, [weights[bot] for bot in table])
            losses[loser, tuple(sorted(set(table) - {loser}))] += 1
        mean = fmean(map(log10, weights))
        for weight, (_, (low, high)) in zip(
            weights, map(Ratings(losses, 16, bots).of, bots), strict=True
        ):
            planted = MEAN_RATING - 400 * (log10(weight) - mean)
            if low < planted < high:
                covered += 1
    total = runs * len(bots)
    print(f"Intervals cover {covered / total:.1%} of {total:,} planted strengths")


def tournament() -> None:
    """Time 16 entrants with and without the sandbox."""
    for flags in ([], ["--trust"]):
        with tempfile.TemporaryDirectory() as folder:
            seconds, cpu, _ = _run_tournament(Path(folder), 16, 10_000, flags)
        print(f"16 files, 10,000 games {flags}: {seconds:.0f} s, and {cpu:.0f} s of CPU")


def large_tournament(entrants: int = 200, games: int = 10_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        seconds, cpu, mib = _run_tournament(Path(folder), entrants, games, [])
        with open_results(Path(folder, "out")) as file:
            tables = [game.seating for game in file.games.values()]
    played = Counter(bot for table in tables for bot in table).values()
    met = Counter(pair for table in tables for pair in combinations(sorted(table), 2))
    print(
        f"{entrants} files, {games:,} games: {seconds:.0f} s, {cpu:.0f} s of CPU, at most "
        f"{mib:,.0f} MiB. Each played {min(played)} to {max(played)} games. "
        f"{len(met) / comb(entrants, 2):.0%} of the pairs met, {max(met.values())} times at most."
    )


def _run_tournament(
    folder: Path, entrants: int, games: int, flags: list[str]
) -> tuple[float, float, float]:
    """Return the seconds, the whole machine's seconds of CPU, and the most MiB of all processes."""
    for number in range(entrants):
        Path(folder, f"{number}.py").write_text(_SLIPPING.format(share=number / entrants / 2))
    command = [NLK, "tournament", ".", "--games", str(games), "--out", "out", "--jobs", "2", *flags]
    start, before, most = time.perf_counter(), psutil.cpu_times(), 0
    with psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            # Resident sizes count shared code again for each process, so this errs high.
            with suppress(psutil.Error):
                most = max(most, sum(each.memory_info().rss for each in [run, *run.children(True)]))
            time.sleep(1)
    if run.returncode:
        raise SystemExit("The tournament has failed.")
    after = psutil.cpu_times()
    cpu = after.user + after.system - before.user - before.system
    return time.perf_counter() - start, cpu, most / 2**20


def learning() -> None:
    print(f"Vector environment: {_vector_speed():,.0f} decisions a second")
    print(f"Single environment: {_single_speed():,.0f} decisions a second")


def _vector_speed(games: int = 512, steps: int = 2000) -> float:
    envs = rl.vector_env(games)
    random = np.random.default_rng(1)
    _, info = envs.reset(seed=1)
    start = time.process_time()
    for _ in range(steps):
        # Each action gets a random score, and the mask lowers those of the illegal ones to 0.
        scores = info["action_mask"] * (1 + random.random(64))
        *_, info = envs.step(scores.argmax(axis=1))
    return games * steps / (time.process_time() - start)


def _single_speed(steps: int = 5000) -> float:
    env = rl.single_env()
    start = time.process_time()
    _, info = env.reset()
    for _ in range(steps):
        _, _, is_over, _, info = env.step(info["action_mask"].argmax())
        if is_over:
            _, info = env.reset()
    return steps / (time.process_time() - start)

"""The compiled search's speed, and whether a review can be believed."""

import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import count, islice
from random import Random
from statistics import fmean, median

import trio

from nlk_client.coach.review import Review
from nlk_client.session.searcher import ThreadSearcher
from nlk_client.state.game import GameState
from nlk_net.bots import easy, expert, normal
from nlk_net.bots.analysis import Analyser
from nlk_net.bots.search import COMPILED_SEARCH
from nlk_net.bots.search.playout import play_out
from nlk_net.bots.turn import turn_in
from nlk_net.game import Replay, Rules, Setup
from nlk_net.game.game import phase_of
from nlk_net.game.phase_two import PhaseTwo
from nlk_net.game.rules import STANDARD

_CARELESS = 0.15  # In the games that are judged, this share of the moves is made at random.
# Moves are grouped by their stated chance of losing. These are the upper limits of the groups.
_BANDS = (0.1, 0.35, 0.65, 0.9, 1.01)


def careless_game(seed: int, players: int = 4, rules: Rules = STANDARD) -> Replay:
    """Return a finished game between careless players."""
    names, cuts = tuple("ABCDEFGHI"[:players]), ("",) * players
    replay = Replay(Setup(secret=str(seed), dealer=0, names=names, cuts=cuts, rules=rules))
    random = Random(seed)
    while not replay.game.outcome:
        strategy = easy if random.random() < _CARELESS else normal
        replay.play(strategy(turn_in(replay.game, (), random)))
    return replay


def _lost_games() -> Iterator[GameState]:
    """Yield games that had a loser, as the loser saw them."""
    for seed in count():
        replay = careless_game(seed)
        outcome = replay.game.outcome
        if outcome and outcome.loser is not None:
            yield GameState.of(replay, outcome.loser)


def playouts() -> None:
    COMPILED_SEARCH.load()
    random = Random(0)
    python_speeds, compiled_speeds = [], []
    for seed in range(20):
        phases = (phase_of(game) for game, _, _ in careless_game(seed).steps())
        phase = next(phase for phase in phases if isinstance(phase, PhaseTwo))
        start = time.process_time()
        for _ in range(1000):
            play_out(phase, random)
        middle = time.process_time()
        done, _ = COMPILED_SEARCH.tree(phase, 0, random, nodes=0).run(1_000_000)
        python_speeds.append(1000 / (middle - start))
        compiled_speeds.append(done / (time.process_time() - middle))
    slow, quick = median(python_speeds), median(compiled_speeds)
    print(f"Playouts a second: {quick:,.0f} compiled, {quick / slow:.0f} times Python's")


def reviews(games: int = 50) -> None:
    """Review each loser's moves under two seeds, and count the mistakes that both mark."""
    COMPILED_SEARCH.load()
    seconds = []
    marked = 0
    confirmed = 0
    for game in islice(_lost_games(), games):
        marks = []
        for seed in "ab":
            start = time.process_time()
            review = trio.run(partial(Review.of, game, ThreadSearcher(), lambda _: None, seed=seed))
            seconds.append(time.process_time() - start)
            marks.append({mistake.step for mistake in review.mistakes})
        first, second = marks
        marked += len(first) + len(second)
        confirmed += 2 * len(first & second)
    print(f"A review takes {median(seconds):.1f} s, and at most {max(seconds):.1f} s")
    print(f"Of {marked} marks in {games} games, {confirmed / marked:.1%} stand under another seed")


def calibration(positions: int = 400, first_seed: int = 100_000) -> None:
    """Compare the chances of losing that an analysis states with how often the game is lost.

    Games are played until each band has so many positions. No other script uses their seeds.
    """
    bands: dict[float, list[tuple[float, bool]]] = {limit: [] for limit in _BANDS}
    seeds = count(first_seed)
    while min(map(len, bands.values())) < positions:
        for band, case in _analyse_while_experts_play(next(seeds)):
            bands[band].append(case)
    for cases in bands.values():
        stated = fmean(chance for chance, _ in cases)
        real = fmean(lost for _, lost in cases)
        print(f"{len(cases):4} moves: stated {stated:.1%}, lost {real:.1%}")
    print(f"They come from {next(seeds) - first_seed} games.")


def _analyse_while_experts_play(seed: int) -> list[tuple[float, tuple[float, bool]]]:
    """Let experts take over a careless game at a random choice, and analyse the moves they play.

    Returns the band of a move, its stated chance, and whether its player lost. A player has one
    random move at most in each band, since all their moves share one result. Proofs are left out.
    """
    whole, random = careless_game(seed), Random(seed)
    choices = [step for step, (game, _, _) in enumerate(whole.steps()) if game.legal_moves[1:]]
    replay = whole.until(random.choice(choices))
    game = replay.game
    stated: dict[tuple[int, float], list[float]] = defaultdict(list)
    while not game.outcome:
        move = expert(turn_in(game, replay.events, random))
        if len(game.legal_moves) > 1:
            analyser = Analyser(game, seed, COMPILED_SEARCH)
            analyser.sample([move], COMPILED_SEARCH.analysis_samples)
            found = analyser.result(move)
            if not found.proved:
                band = next(limit for limit in _BANDS if found.lose < limit)
                stated[game.to_move, band].append(found.lose)
        replay.play(move)
    loser = game.outcome.loser
    return [(band, (random.choice(each), seat == loser)) for (seat, band), each in stated.items()]

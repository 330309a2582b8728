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
from nlk_net.bots import analyse, easy, expert, normal
from nlk_net.bots.search import COMPILED_SEARCH
from nlk_net.bots.search.playout import play_out
from nlk_net.bots.turn import turn_in
from nlk_net.game import Replay, Rules, Setup
from nlk_net.game.game import phase_of
from nlk_net.game.phase_two import PhaseTwo
from nlk_net.game.rules import STANDARD

_CARELESS = 0.15  # In the games that are judged, this share of the moves is made at random.
# Moves are grouped by their stated chance of losing. These are the upper limits of the groups.
_BANDS = (0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 1.01)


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


def calibration(positions: int = 400) -> None:
    """Compare the chances of losing that an analysis states with how often the game is lost."""
    bands: dict[float, list[tuple[float, bool]]] = defaultdict(list)
    for seed in range(positions):
        chance, lost = _analyse_and_play_on(seed)
        band = next(limit for limit in _BANDS if chance < limit)
        bands[band].append((chance, lost))
    for _, cases in sorted(bands.items()):
        stated = fmean(chance for chance, _ in cases)
        real = len([lost for _, lost in cases if lost]) / len(cases)
        print(f"{len(cases):4} moves: stated {stated:.0%}, lost {real:.0%}")


def _analyse_and_play_on(seed: int) -> tuple[float, bool]:
    """Analyse and play one move of a game, and let experts play on in every seat.

    Returns the move's stated chance of losing, and whether its player then lost.
    """
    whole = careless_game(seed)
    random = Random(seed)
    steps_with_a_choice = []
    for step, (position, _, _) in enumerate(whole.steps()):
        if len(position.legal_moves) > 1:
            steps_with_a_choice.append(step)
    replay = whole.until(random.choice(steps_with_a_choice))
    game = replay.game
    seat = game.to_move
    move, analysis = random.choice(list(analyse(game).items()))
    replay.play(move)
    while not game.outcome:
        view = game.view(seat)
        if view.phase == 2 and not view.hand:  # The player is out, and can no longer lose.
            return analysis.lose, False
        replay.play(expert(turn_in(game, replay.events, random)))
    return analysis.lose, game.outcome.loser == seat

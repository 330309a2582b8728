"""The compiled search's speed, and whether a review can be believed."""

import time
from collections import defaultdict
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
from nlk_net.game import Replay, Setup
from nlk_net.game.game import phase_of
from nlk_net.game.phase_two import PhaseTwo

_CARELESS = 0.15  # the share of moves made at random, in the games that are judged
_BANDS = (0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 1.01)


def _game(seed: int) -> Replay:
    replay = Replay(Setup(secret=str(seed), dealer=0, names=tuple("ABCD"), cuts=("",) * 4))
    random = Random(seed)
    while not replay.game.outcome:
        strategy = easy if random.random() < _CARELESS else normal
        replay.play(strategy(turn_in(replay.game, (), random)))
    return replay


def playouts() -> None:
    COMPILED_SEARCH.load()
    random, ratios = Random(0), []
    for seed in range(20):
        phases = (phase_of(game) for game, _, _ in _game(seed).steps())
        phase = next(phase for phase in phases if isinstance(phase, PhaseTwo))
        start = time.process_time()
        for _ in range(1000):
            play_out(phase, random)
        middle = time.process_time()
        done, _ = COMPILED_SEARCH.tree(phase, 0, random, nodes=0).run(1_000_000)
        ratios.append((1000 / (middle - start), done / (time.process_time() - middle)))
    slow, quick = map(median, zip(*ratios, strict=True))
    print(f"Playouts a second: {quick:,.0f} compiled, {quick / slow:.0f} times Python's")


def reviews(games: int = 50) -> None:
    """Of the loser's moves, under two seeds."""
    COMPILED_SEARCH.load()
    seconds, marked, again = [], 0, 0
    ended = ((replay, replay.game.outcome) for replay in map(_game, count()))
    lost = ((replay, end.loser) for replay, end in ended if end and end.loser is not None)
    for replay, loser in islice(lost, games):
        game, marks = GameState.of(replay, loser), []
        for seed in "ab":
            start = time.process_time()
            review = trio.run(partial(Review.of, game, ThreadSearcher(), lambda _: None, seed=seed))
            seconds.append(time.process_time() - start)
            marks.append({mistake.step for mistake in review.mistakes})
        marked, again = marked + sum(map(len, marks)), again + 2 * len(marks[0] & marks[1])
    print(f"A review takes {median(seconds):.1f} s, and at most {max(seconds):.1f} s")
    print(f"Of {marked} marks in {games} games, {again / marked:.1%} stand under another seed")


def calibration(positions: int = 400) -> None:
    """One move a game is analysed and played, and then experts play on in every seat."""
    bands: dict[float, list[tuple[float, bool]]] = defaultdict(list)
    for seed in range(positions):
        whole, random = _game(seed), Random(seed)
        choices = [n for n, (game, _, _) in enumerate(whole.steps()) if len(game.legal_moves) > 1]
        replay = whole.until(random.choice(choices))
        game, seat = replay.game, replay.game.to_move
        move, found = random.choice(list(analyse(game).items()))
        replay.play(move)
        while not game.outcome and ((view := game.view(seat)).phase == 1 or view.hand):
            replay.play(expert(turn_in(game, replay.events, random)))
        lost = game.outcome is not None and game.outcome.loser == seat
        bands[next(top for top in _BANDS if found.lose < top)].append((found.lose, lost))
    for _, cases in sorted(bands.items()):
        stated, real = map(fmean, zip(*cases, strict=True))
        print(f"{len(cases):4} moves: stated {stated:.0%}, lost {real:.0%}")

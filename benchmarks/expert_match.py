"""The expert against three copies of the expert of release ab7dc93, or against three `normal` bots.

The release's own code plays. It is taken from git, and only its package is renamed, so that both
versions fit in one process. Each deal is played four times, with today's expert in each seat.

To share a match among processes, give each its own deals and the same file:

    python -m benchmarks.expert_match results.jsonl --deals 0 250 &
    python -m benchmarks.expert_match results.jsonl --deals 250 500

Each ends by summing up all the games that are in the file by then.
"""

import argparse
import json
import subprocess
import sys
import tarfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from io import BytesIO
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from nlk_net.bots.search import COMPILED_SEARCH

_RELEASE = "ab7dc93"
_TODAY, _RELEASED = "nlk_net", f"nlk_net_{_RELEASE}"
_RESAMPLES = 10_000


class Result(NamedTuple):
    """One game. Each pair has today's expert first, and then the others together."""

    deal: int
    seat: int
    loser: int | None
    choices: list[int]
    seconds: list[float]  # They are the processor's time for those choices.


@contextmanager
def _release_importable() -> Iterator[None]:
    command = ["git", "archive", f"{_RELEASE}:{_TODAY}"]
    root = Path(__file__).parent.parent
    archive = subprocess.run(command, cwd=root, check=True, capture_output=True).stdout
    with TemporaryDirectory() as folder, tarfile.open(fileobj=BytesIO(archive)) as sources:
        for member in sources:
            if member.name.endswith(".py") and (source := sources.extractfile(member)):
                path = Path(folder, _RELEASED, member.name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(source.read().replace(_TODAY.encode(), _RELEASED.encode()))
        sys.path.append(folder)
        try:
            yield
        finally:
            sys.path.remove(folder)


class _Side:
    """One version's copy of a game, and its bot."""

    def __init__(
        self, package: str, level: str, deal: int, players: int, options: dict[str, str]
    ) -> None:
        game = import_module(f"{package}.game")
        setup = game.Setup(
            secret=f"match {deal}",
            dealer=0,
            names=("",) * players,
            cuts=("",) * players,
            rules=game.Rules(**options),
        )
        self.replay = game.Replay(setup)
        self.choices = 0
        self.seconds = 0.0
        self._strategy = getattr(import_module(f"{package}.bots"), level)
        self._turn_in = import_module(f"{package}.bots.turn").turn_in

    def choose(self, random: Random) -> str:
        turn = self._turn_in(self.replay.game, self.replay.events, random)
        start = time.process_time()
        move: str = self._strategy(turn)
        self.seconds += time.process_time() - start
        self.choices += 1
        return move


def play(deal: int, seat: int, against: str, players: int, options: dict[str, str]) -> Result:
    sides = ours, theirs = (
        _Side(_TODAY, "expert", deal, players, options),
        _Side(_RELEASED, against, deal, players, options),
    )
    random = Random(f"{deal} {seat}")
    game = ours.replay.game
    while not game.outcome:
        mover = ours if game.to_move == seat else theirs
        move = mover.choose(random) if len(game.legal_moves) > 1 else game.legal_moves[0]
        for side in sides:
            side.replay.play(move)
    choices, seconds = [side.choices for side in sides], [side.seconds for side in sides]
    return Result(deal, seat, game.outcome.loser, choices, seconds)


def _match(deals: range, against: str, players: int, options: dict[str, str]) -> Iterator[Result]:
    with _release_importable():
        COMPILED_SEARCH.load()
        if against == "expert":
            import_module(f"{_RELEASED}.bots.search.fast").prepare(may_compile=True)
        for deal in deals:
            for seat in range(players):
                yield play(deal, seat, against, players, options)


def report(results: Iterable[Result], players: int) -> None:
    """Print the losses and the times. The interval resamples whole deals, whose games are alike."""
    games = list(results)
    losses_by_deal: dict[int, list[float]] = defaultdict(lambda: [0, 0])
    for game in games:
        losses_by_deal[game.deal][0] += game.loser == game.seat
        losses_by_deal[game.deal][1] += (game.loser not in (None, game.seat)) / (players - 1)
    losses = np.array(list(losses_by_deal.values()))
    ours, theirs = losses.sum(axis=0)
    resampled = np.random.default_rng(0).choice(losses, (_RESAMPLES, len(losses))).sum(axis=1)
    low, high = np.percentile(resampled[:, 0] / resampled[:, 1], [2.5, 97.5])
    seconds = np.sum([game.seconds for game in games], axis=0)
    our_time, their_time = 1000 * seconds / np.sum([game.choices for game in games], axis=0)
    count = len(games)
    print(f"Of {count} games the expert loses {ours / count:.2%}, each other {theirs / count:.2%}")
    print(f"The ratio is {ours / theirs:.2f}, with a 95% interval from {low:.2f} to {high:.2f}")
    print(f"A move with a choice takes it {our_time:.1f} ms, and the others {their_time:.1f} ms")


def expert_match() -> None:
    for against in ("expert", "normal"):
        print(f"Against three `{against}` bots of release {_RELEASE}:")
        report(_match(range(500), against, 4, {}), 4)


def _main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.expert_match")
    parser.add_argument("file", type=Path, help="each game's result is added to this file")
    parser.add_argument("--deals", type=int, nargs=2, default=(0, 500), metavar=("FROM", "BELOW"))
    parser.add_argument("--against", choices=("expert", "normal"), default="expert")
    parser.add_argument("--players", type=int, default=4)
    parser.add_argument("--take", choices=("unbeaten", "all"), default="unbeaten")
    given = parser.parse_args()
    for result in _match(range(*given.deals), given.against, given.players, {"take": given.take}):
        with given.file.open("a") as file:
            file.write(json.dumps(result._asdict()) + "\n")
    lines = given.file.read_text().splitlines()
    report((Result(**json.loads(line)) for line in lines), given.players)


if __name__ == "__main__":
    _main()

"""The arena's games: each deal is played once for each seat, with the bots rotated."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from random import Random

from nlk_client.saved_games import save
from nlk_lab.arena.tally import ArenaTally
from nlk_lab.runner.options import ContestOptions
from nlk_lab.runner.plan import Batch, Fixture, Plan, entrant_for
from nlk_lab.runner.progress import Progress
from nlk_lab.runner.results import Result
from nlk_lab.runner.run import record_forfeit, running
from nlk_net.game.cards import MIN_PLAYERS

_WANTED_BATCHES = 64
_MAX_GAMES_PER_BATCH = 200
_MIN_GAMES_WITH_PROCESSES = 32  # A program or a sandbox starts anew for each batch, which is slow.


class Arena:
    """One table of bots. Those of `against` fill in turn the seats that `sources` leave free.

    Making one raises `BadBot` or `CannotRun` if a bot cannot be found.
    """

    def __init__(
        self,
        sources: Sequence[str],
        *,
        against: Sequence[str],
        seats: int | None,
        games: int,
        losses_folder: Path | None,
        options: ContestOptions,
    ) -> None:
        if seats is None:
            seats = max(len(sources), MIN_PLAYERS)
        fillers = [replace(entrant_for(source), filler=True) for source in against]
        entrants = [entrant_for(source) for source in sources]
        entrants += islice(cycle(fillers), seats - len(sources))
        self._plan = replace(
            options.plan(entrants, seats), repeats_deals=True, keep_losses=losses_folder is not None
        )
        self._options = options
        self._games = games
        self._losses_folder = losses_folder
        self.tally = ArenaTally(self._plan, games)
        self.saved_losses: list[Path] = []

    def play(self) -> None:
        """Play until the end or Ctrl-C. Raises `RunError`, `BadBot` and `OSError`."""
        with running(self._plan, self._options, Progress(self._games)) as run:
            for result in run.play(batches(self._plan, self._games)):
                self.tally.add(result, record_forfeit(result) if result.forfeit else None)
                run.progress.games = self.tally.games
                run.explain_first_forfeit(result)
                self._save_loss(result)

    def _save_loss(self, result: Result) -> None:
        if not (result.events and self._losses_folder):
            return
        seat = result.seating.index(0)
        name = f"deal-{result.number // self._plan.seats}-seat-{seat}"
        rules = self._plan.rules.options()
        path = save(self._losses_folder, result.events, "arena", rules, seat, name=name)
        self.saved_losses.append(path)


def batches(plan: Plan, games: int) -> Iterator[Batch]:
    """Yield all the games, so that no batch has a deal twice.

    Bots start afresh in each batch. So none can remember the talon of a deal that it meets again.
    """
    # The size must not depend on the sandbox, or that would change the results of a seed.
    has_processes = any(entrant.file or entrant.command for entrant in plan.entrants)
    least = _MIN_GAMES_WITH_PROCESSES if has_processes else plan.seats
    size = min(max(least, games // _WANTED_BATCHES), _MAX_GAMES_PER_BATCH)
    for start in range(0, games, size * plan.seats):
        stop = min(start + size * plan.seats, games)
        for first in range(start, min(start + plan.seats, stop)):
            yield [_fixture(plan, number) for number in range(first, stop, plan.seats)]


def _fixture(plan: Plan, number: int) -> Fixture:
    deal, shift = divmod(number, plan.seats)
    # It matters who sits beside whom, so each deal has an order of its own.
    order = Random(f"{plan.secret(deal)}:order").sample(range(plan.seats), plan.seats)
    seating = tuple(order[shift:] + order[:shift])
    return Fixture(number, deal, seating, dealer=deal % plan.seats)

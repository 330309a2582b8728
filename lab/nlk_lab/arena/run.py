"""The arena's games: each deal once for each seat, with the bots rotated."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from nlk_client.saved_games import save
from nlk_lab.arena.tally import Tally
from nlk_lab.bots.loading import BadBot
from nlk_lab.runner.plan import Batch, Fixture, Plan
from nlk_lab.runner.results import Result
from nlk_lab.runner.run import Progress, Where, record_forfeit, running
from nlk_net.bots.failure import harmless_lines

_BATCHES = 64
_MOST_DEALS_IN_BATCH = 50
_DEALS_FOR_A_PROGRAM = 10  # which is slow to start


def batches(plan: Plan, games: int) -> Iterator[Batch]:
    fewest = _DEALS_FOR_A_PROGRAM if plan.has_programs else 1
    size = plan.seats * min(max(fewest, games // plan.seats // _BATCHES), _MOST_DEALS_IN_BATCH)
    for start in range(0, games, size):
        yield [_fixture(plan, number) for number in range(start, min(start + size, games))]


def _fixture(plan: Plan, number: int) -> Fixture:
    """Neighbours matter, so each deal has an order of its own."""
    seats, (deal, shift) = plan.seats, divmod(number, plan.seats)
    order = Random(f"{plan.secret(deal)}:order").sample(range(seats), seats)
    return Fixture(number, deal, (*order[shift:], *order[:shift]), deal % seats)


class Arena:
    def __init__(self, plan: Plan, games: int, losses_folder: Path | None) -> None:
        self.tally = Tally(plan, games)
        self.saved: list[Path] = []
        self._plan, self._games, self._folder = plan, games, losses_folder

    def play(self, where: Where) -> None:
        """Until the end, or Ctrl-C. Raises `RunError`, `BadBot` and `OSError`."""
        with running(self._plan, where, Progress(self._games)) as run:
            for result in run.play(batches(self._plan, self._games)):
                if result.forfeit and result.forfeit.final:
                    raise BadBot(harmless_lines(result.forfeit.details))
                self.tally.add(result, record_forfeit(result) if result.forfeit else None)
                run.progress.games = self.tally.games
                run.explain(result)
                self._save(result)

    def _save(self, result: Result) -> None:
        if result.events and self._folder:
            seat, rules = result.seating.index(0), self._plan.rules.options()
            name = f"deal-{result.number // self._plan.seats}-seat-{seat}"
            self.saved.append(save(self._folder, result.events, "arena", rules, seat, name=name))

"""Who meets whom: the fewest games first, then the fewest meetings, and every seat in turn."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations
from random import Random

from nlk_lab.runner.plan import Batch, Fixture

_POOL = 24  # entrants in one batch, each of which is a process
_GAMES_EACH = 48  # in one batch, at most
_FEWEST_BATCHES = 16  # in a stage, if it is large enough


class Schedule:
    """Every game has a deal of its own. `games` and `meetings` are those played so far."""

    def __init__(
        self,
        entrants: Sequence[int],
        fillers: Sequence[int],
        seats: int,
        games: Counter[int],
        meetings: Counter[tuple[int, int]],
        random: Random,
    ) -> None:
        self._entrants, self._fillers, self._seats = list(entrants), fillers, seats
        self._games, self._meetings, self._random = games.copy(), meetings.copy(), random

    def batches(self, numbers: range) -> Iterator[Batch]:
        seats, everybody = self._seats, len(self._entrants)
        per_batch = len(numbers) // _FEWEST_BATCHES
        while numbers:
            # Those who are a little ahead may play too, or the same pools would always alternate.
            lead = min(2 * _GAMES_EACH, len(numbers) * seats // everybody // 4)
            size = _POOL // seats * seats if everybody > _POOL else everybody
            pool = self._pick(self._entrants, size, lead)
            # In whole rounds, and few enough that those outside the pool can catch up.
            a_round = max(len(pool), seats)
            rounds = min(
                _GAMES_EACH // seats,
                max(2, per_batch // a_round),
                len(numbers) // max(everybody, seats),
            )
            size, batch = a_round * max(rounds, 1) // seats * seats, []
            for start in range(0, min(size, len(numbers)), seats):
                table = self._table(pool)
                for shift, number in enumerate(numbers[start : start + seats]):
                    batch.append(Fixture(number, number, (*table[shift:], *table[:shift])))
            numbers = numbers[len(batch) :]
            yield batch

    def _table(self, pool: list[int]) -> list[int]:
        table = self._pick(pool, min(self._seats, len(pool)))
        self._games.update(dict.fromkeys(table, self._seats))
        self._meetings.update(dict.fromkeys(permutations(table, 2), self._seats))
        table += self._fillers[: self._seats - len(table)]
        self._random.shuffle(table)
        return table

    def _pick(self, candidates: list[int], count: int, lead: int = 0) -> list[int]:
        level = min(self._games[each] for each in candidates) + lead
        met = dict.fromkeys(self._random.sample(candidates, len(candidates)), 0)
        picked = []
        for _ in range(count):
            picked.append(
                min(met, key=lambda each: (max(self._games[each], level) // self._seats, met[each]))
            )
            del met[picked[-1]]
            for other in met:
                met[other] += self._meetings[other, picked[-1]]
        return picked

"""Who meets whom in a tournament.

The schedule is greedy. Each place at a table goes to whoever has played the fewest games, and among
those to whoever has met the others at that table least often. Chance breaks the remaining ties.
The table then plays one game for each rotation of its seats, so everybody sits in every seat
equally often. Every game has a deal of its own.

Each entrant in a batch costs its worker a process. So a batch draws its tables from a pool of at
most 24 entrants, who are picked by the same rule, and lets them play a few rounds. A round is as
many games as give everybody in the pool one game in each seat.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import permutations
from random import Random

from nlk_lab.runner.plan import Batch, Fixture

_MAX_POOL = 24
_MAX_GAMES_EACH = 48  # No entrant plays more games than this in one batch.
_WANTED_BATCHES = 16  # A stage that is large enough has at least this many, to keep the jobs busy.


class Schedule:
    """The games of one stage. `games` and `meetings` count those of the earlier stages.

    The `fillers` take the seats for which there are too few entrants. Those who are `late` have
    games to catch up. They get half of each table, since among themselves they could not be rated.
    """

    def __init__(
        self,
        entrants: Sequence[int],
        fillers: Sequence[int],
        seats: int,
        games: Counter[int],
        meetings: Counter[tuple[int, int]],
        random: Random,
        late: Collection[int] = (),
    ) -> None:
        self._late = late
        self._entrants = list(entrants)
        self._fillers = fillers
        self._seats = seats
        self._games = games.copy()
        self._meetings = meetings.copy()
        self._random = random

    def batches(self, numbers: range) -> Iterator[Batch]:
        """Yield batches that hold one game for each of the `numbers`, in order."""
        wanted_size = len(numbers) // _WANTED_BATCHES
        while numbers:
            pool = self._pick_pool(len(numbers))
            size = self._batch_size(len(pool), wanted_size, len(numbers))
            yield self._batch(pool, numbers[:size])
            numbers = numbers[size:]

    def _pick_pool(self, games_left: int) -> list[int]:
        size = len(self._entrants)
        if size > _MAX_POOL:
            size = self._whole_tables(_MAX_POOL)
        # Those who are a little ahead may play too, or the same pools would always alternate.
        games_left_each = games_left * self._seats // len(self._entrants)
        allowed_lead = min(2 * _MAX_GAMES_EACH, games_left_each // 4)
        return self._pick_mixed(self._entrants, size, allowed_lead)

    def _batch_size(self, pool_size: int, wanted_size: int, games_left: int) -> int:
        games_per_round = max(pool_size, self._seats)
        wanted_rounds = max(2, wanted_size // games_per_round)
        # Those outside the pool must be able to catch up in the games that are left.
        rounds_left = games_left // max(len(self._entrants), self._seats)
        rounds = min(wanted_rounds, rounds_left, _MAX_GAMES_EACH // self._seats)
        return self._whole_tables(games_per_round * max(rounds, 1))

    def _whole_tables(self, number: int) -> int:
        """Round a number down to a multiple of the seats."""
        return number // self._seats * self._seats

    def _batch(self, pool: list[int], numbers: range) -> Batch:
        batch = []
        for start in range(0, len(numbers), self._seats):
            table = self._next_table(pool)
            for shift, number in enumerate(numbers[start : start + self._seats]):
                seating = tuple(table[shift:] + table[:shift])
                batch.append(Fixture(number, deal=number, seating=seating))
        return batch

    def _next_table(self, pool: list[int]) -> list[int]:
        """Return the next table's seating, and count the games that it is going to play."""
        table = self._pick_mixed(pool, min(self._seats, len(pool)))
        for entrant in table:
            self._games[entrant] += self._seats
        for pair in permutations(table, 2):
            self._meetings[pair] += self._seats
        table += self._fillers[: self._seats - len(table)]
        self._random.shuffle(table)
        return table

    def _pick_mixed(self, candidates: list[int], count: int, allowed_lead: int = 0) -> list[int]:
        late = [entrant for entrant in candidates if entrant in self._late]
        others = [entrant for entrant in candidates if entrant not in self._late]
        if not late or not others:
            return self._pick(candidates, count, allowed_lead)
        from_late = min(len(late), max(count // 2, count - len(others)))
        return self._pick(late, from_late) + self._pick(others, count - from_late, allowed_lead)

    def _pick(self, candidates: list[int], count: int, allowed_lead: int = 0) -> list[int]:
        """Pick by the fewest games, and then by the fewest meetings with those already picked.

        Whoever is at most `allowed_lead` games ahead of the last counts as level with the last.
        """
        level = min(self._games[entrant] for entrant in candidates) + allowed_lead
        shuffled = self._random.sample(candidates, len(candidates))
        meetings_with_picked = dict.fromkeys(shuffled, 0)

        def priority(entrant: int) -> tuple[int, int]:
            tables_played = max(self._games[entrant], level) // self._seats
            return tables_played, meetings_with_picked[entrant]

        picked = []
        for _ in range(count):
            chosen = min(meetings_with_picked, key=priority)
            picked.append(chosen)
            del meetings_with_picked[chosen]
            for other in meetings_with_picked:
                meetings_with_picked[other] += self._meetings[other, chosen]
        return picked

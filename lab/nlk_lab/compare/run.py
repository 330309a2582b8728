"""Two bots play the same deals, in the same seats, against the same opponents.

The new bot is entrant 0 and the old one is entrant 1. Each has copies of its own of the opponent,
so that no bot meets a deal twice: the new bot's are the even entrants from 2 on, and the old bot's
are the odd ones. Deal `n` is game `2 * n` for the new bot, and game `2 * n + 1` for the old one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice

import msgspec

from nlk_lab.compare.sequential import ERROR, SequentialTest, Verdict
from nlk_lab.runner.options import ContestOptions
from nlk_lab.runner.plan import Batch, Fixture, entrant_for
from nlk_lab.runner.progress import Progress
from nlk_lab.runner.results import ForfeitRecord, Result, RunError
from nlk_lab.runner.run import record_forfeit, running

_NEW = 0
_OLD = 1
_FIRST_OPPONENT = 2
_TOLERATED_SHARE = 0.1  # The field may forfeit in this share of the deals.
_DEALS_PER_BATCH = 25
_DEALS_PER_BATCH_WITH_PROGRAMS = 100  # A program is started for each batch, which is slow.


class ComparedBot(msgspec.Struct):
    name: str
    losses: int = 0
    forfeits: int = 0
    rate: float = 0


class ComparisonSummary(msgspec.Struct):
    """The results, as `nlk compare --json` prints them."""

    verdict: Verdict
    games: int  # The games of both bots count.
    deals: int
    difference: float  # The old bot's loss rate is subtracted from the new one's.
    interval: tuple[float, float]  # It holds the true difference, whenever the test has stopped.
    margin: float
    error: float
    new: ComparedBot
    old: ComparedBot
    against: str
    seed: str
    rules: dict[str, str | bool]
    forfeit_records: list[ForfeitRecord]


class Comparison:
    """A contest between a new bot and an old one.

    Making one raises `BadBot` or `CannotRun` if a bot cannot be found.
    """

    def __init__(
        self,
        new: str,
        old: str,
        *,
        against: Sequence[str],
        seats: int,
        margin: float,
        max_games: int,
        options: ContestOptions,
    ) -> None:
        entrants = [entrant_for(new), entrant_for(old)]
        field = islice(cycle([entrant_for(source) for source in against]), seats - 1)
        entrants += [copy for opponent in field for copy in (opponent, opponent)]
        self._against = ", ".join(against[: seats - 1])
        self.finished = False
        self._plan = replace(options.plan(entrants, seats), anonymous=True)
        self._options = options
        self._margin = margin
        self._max_deals = max_games // 2
        self._test = SequentialTest(margin)
        self._new = ComparedBot(new)
        self._old = ComparedBot(old)
        self._forfeits: list[ForfeitRecord] = []
        self._deals_left_out = 0

    @property
    def games(self) -> int:
        return 2 * self._test.deals

    def play(self) -> None:
        """Play until a verdict, the limit or Ctrl-C. Raises `RunError` and `BadBot`."""
        # Deals are counted in order, so that the verdict does not depend on the number of jobs.
        uncounted: dict[int, Result] = {}
        next_game = 0
        progress = Progress(2 * self._max_deals, may_end_early=True)
        with running(self._plan, self._options, progress) as run:
            for result in run.play(self._batches()):
                run.explain_first_forfeit(result)
                uncounted[result.number] = result
                while self._undecided and next_game in uncounted and next_game + 1 in uncounted:
                    self._count_deal(uncounted.pop(next_game), uncounted.pop(next_game + 1))
                    next_game += 2
                progress.games += 1
                if not self._undecided:
                    break
            self.finished = True

    def summary(self) -> ComparisonSummary:
        for bot in (self._new, self._old):
            bot.rate = bot.losses / max(self._test.deals, 1)
        return ComparisonSummary(
            verdict=self._test.verdict,
            games=self.games,
            deals=self._test.deals,
            difference=self._test.difference,
            interval=self._test.interval,
            margin=self._margin,
            error=ERROR,
            new=self._new,
            old=self._old,
            against=self._against,
            seed=self._plan.seed,
            rules=self._plan.rules.options(),
            forfeit_records=self._forfeits,
        )

    @property
    def _undecided(self) -> bool:
        return self._test.verdict == "undecided"

    def _batches(self) -> Iterator[Batch]:
        size = _DEALS_PER_BATCH_WITH_PROGRAMS if self._plan.has_programs else _DEALS_PER_BATCH
        for start in range(0, self._max_deals, size):
            batch = []
            for deal in range(start, min(start + size, self._max_deals)):
                batch += [self._fixture(deal, _NEW), self._fixture(deal, _OLD)]
            yield batch

    def _fixture(self, deal: int, bot: int) -> Fixture:
        seating = list(range(_FIRST_OPPONENT + bot, len(self._plan.entrants), 2))
        seating.insert(deal % self._plan.seats, bot)
        return Fixture(2 * deal + bot, deal, tuple(seating))

    def _count_deal(self, new_game: Result, old_game: Result) -> None:
        for game in (new_game, old_game):
            if game.forfeit:
                self._forfeits.append(record_forfeit(game))
        if _opponent_forfeited(new_game) or _opponent_forfeited(old_game):
            self._leave_deal_out()
            return
        difference = 0
        if new_game.loser == _NEW:
            self._new.losses += 1
            difference += 1
        if old_game.loser == _OLD:
            self._old.losses += 1
            difference -= 1
        if new_game.forfeit:
            self._new.forfeits += 1
        if old_game.forfeit:
            self._old.forfeits += 1
        self._test.add(difference)

    def _leave_deal_out(self) -> None:
        """Pass over a deal that says nothing of either bot. Raises `RunError` if many do so."""
        self._deals_left_out += 1
        left_out = self._deals_left_out
        if left_out > _DEALS_PER_BATCH and left_out > _TOLERATED_SHARE * self._test.deals:
            raise RunError("The field keeps forfeiting. Give --against another bot.")


def _opponent_forfeited(game: Result) -> bool:
    return game.forfeit is not None and game.loser not in (_NEW, _OLD)

"""Two bots on the same deals, in the same seats, against the same field."""

from collections.abc import Iterator

import msgspec

from nlk_lab.bots.loading import BadBot
from nlk_lab.compare.sequential import ERROR, SequentialTest, Verdict
from nlk_lab.runner.plan import Batch, Entrant, Fixture, Plan
from nlk_lab.runner.results import Result, RunError, keeps_forfeiting
from nlk_lab.runner.run import ForfeitRecord, Progress, Where, record_forfeit, running
from nlk_lab.tables import count, lined_up
from nlk_net.bots.failure import harmless_lines
from nlk_net.text import harmless

_DEALS_IN_BATCH = 25
_DEALS_FOR_A_PROGRAM = 100


class Side(msgspec.Struct):
    name: str
    losses: int = 0
    forfeits: int = 0
    rate: float = 0


class Summary(msgspec.Struct):
    verdict: Verdict
    games: int  # of both bots together
    deals: int
    difference: float  # the new bot's loss rate less the old one's
    margin: float
    error: float
    new: Side
    old: Side
    against: str
    seed: str
    rules: dict[str, str | bool]
    forfeit_records: list[ForfeitRecord]


def entrants_for(new: Entrant, old: Entrant, field: Entrant, seats: int) -> tuple[Entrant, ...]:
    """Each of the two has a field of its own, so that no bot meets a deal twice."""
    return new, old, *[field] * (2 * (seats - 1))


class Comparison:
    def __init__(self, plan: Plan, margin: float, most_games: int) -> None:
        self.finished = False
        self._plan, self._margin, self._deals = plan, margin, most_games // 2
        self._test = SequentialTest(margin)
        self._sides = [Side(entrant.source) for entrant in plan.entrants[:2]]
        self._records: list[ForfeitRecord] = []
        self._void = 0

    @property
    def games(self) -> int:
        return 2 * self._test.deals

    def play(self, where: Where) -> None:
        """Until the verdict, the limit or Ctrl-C. Raises `RunError` and `BadBot`."""
        ahead: dict[int, Result] = {}
        number = 0
        with running(self._plan, where, Progress(2 * self._deals, may_end_early=True)) as run:
            for result in run.play(self._batches()):
                if result.forfeit and result.forfeit.final:
                    raise BadBot(harmless_lines(result.forfeit.details))
                run.explain(result)
                ahead[result.number] = result
                # In order, so that the verdict does not depend on the jobs.
                while number in ahead and number + 1 in ahead and self._is_open:
                    self._take(ahead.pop(number), ahead.pop(number + 1))
                    number += 2
                run.progress.games += 1
                if not self._is_open:
                    break
            self.finished = True

    def summary(self) -> Summary:
        test, plan, (new, old) = self._test, self._plan, self._sides
        for side in self._sides:
            side.rate = side.losses / max(test.deals, 1)
        figures = self.games, test.deals, test.difference, self._margin, ERROR
        field, rules = plan.entrants[2].source, plan.rules.options()
        return Summary(test.verdict, *figures, new, old, field, plan.seed, rules, self._records)

    @property
    def _is_open(self) -> bool:
        return self._test.verdict == "undecided"

    def _batches(self) -> Iterator[Batch]:
        seats = self._plan.seats
        size = _DEALS_FOR_A_PROGRAM if self._plan.has_programs else _DEALS_IN_BATCH
        for start in range(0, self._deals, size):
            batch = []
            for deal in range(start, min(start + size, self._deals)):
                for side in (0, 1):
                    seating = list(range(2 + side, 2 * seats, 2))
                    seating.insert(deal % seats, side)
                    batch.append(Fixture(2 * deal + side, deal, tuple(seating)))
            yield batch

    def _take(self, *pair: Result) -> None:
        self._records += [record_forfeit(result) for result in pair if result.forfeit]
        if any(result.forfeit and result.loser not in (0, 1) for result in pair):
            self._void += 1  # the field's forfeit says nothing of either bot
            if self._void > _DEALS_IN_BATCH and keeps_forfeiting(self._void, self._test.deals):
                raise RunError("The field keeps forfeiting. Give --against another bot.")
            return
        for number, (side, result) in enumerate(zip(self._sides, pair, strict=True)):
            side.losses += result.loser == number
            side.forfeits += result.forfeit is not None
        self._test.add((pair[0].loser == 0) - (pair[1].loser == 1))


def report(summary: Summary) -> list[str]:
    new, old, points = harmless(summary.new.name), harmless(summary.old.name), 100 * summary.margin
    meaning = {
        "better": f"{new} loses less than {old}.",
        "worse": f"{new} loses more than {old}.",
        "same": f"their loss rates are within {points:g} points of each other.",
        "undecided": "allow more --games, or a wider --margin.",
    }
    rows = [("", "Bot", "Lost", "Rate", "Forfeits")]
    for label, side in (("NEW", summary.new), ("OLD", summary.old)):
        rows.append(
            (
                label,
                harmless(side.name),
                f"{side.losses:,}",
                f"{side.rate:.1%}",
                f"{side.forfeits:,}",
            )
        )
    played = f"{count(summary.deals, 'deal')} each, against {harmless(summary.against)}"
    return [
        f"{played}. Seed: {harmless(summary.seed)}",
        "",
        *lined_up(rows),
        "",
        f"Verdict: {summary.verdict}; {meaning[summary.verdict]}",
    ]

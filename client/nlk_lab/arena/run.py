"""One run, as its user sees it: progress, first forfeits and saved losses."""

from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path

import click

from nlk_client.bots.failure import BadBot, BotFailure, tidy, whole_story
from nlk_client.records.library import save
from nlk_client.records.record import new_record
from nlk_lab.arena.plan import Plan
from nlk_lab.arena.progress import Progress
from nlk_lab.arena.results import Forfeit, Result
from nlk_lab.arena.tally import Tally


class Run:
    def __init__(self, plan: Plan, losses_folder: Path | None) -> None:
        self.tally = Tally(plan)
        self.saved: list[Path] = []
        self._plan = plan
        self._folder = losses_folder
        self._progress = Progress(plan.games)

    def follow(self, results: Generator[list[Result], None, None]) -> None:
        """Until the end, or Ctrl-C. Raises `ArenaError`, `BadBot` and `OSError`."""
        try:
            with suppress(KeyboardInterrupt), closing(results):
                for some in results:
                    for result in some:
                        self._take(result)
                    self._progress.show(self.tally.games)
        finally:
            self._progress.clear()

    def _take(self, result: Result) -> None:
        if result.forfeit and result.forfeit.final:
            raise BadBot(tidy(result.forfeit.details))
        self.tally.add(result)
        if result.forfeit and result.loser is not None and self.tally.forfeits[result.loser] == 1:
            self._explain(self._plan.entries[result.loser].source, result.forfeit)
        if result.events and self._folder:
            seat = self._plan.seating(result.number).index(0)
            record = new_record("arena", self._plan.rules.options(), seat, result.events)
            self.saved.append(save(self._folder, record))

    def _explain(self, source: str, forfeit: Forfeit) -> None:
        text = tidy(f"{source} {forfeit.deed}. {forfeit.details}".strip())
        if forfeit.position:
            failure = BotFailure(source, forfeit.deed, forfeit.details, forfeit.position)
            text = whole_story(failure)
        self._progress.clear()
        click.echo(f"{text}\nIt forfeits that game. Later forfeits are only counted.\n", err=True)

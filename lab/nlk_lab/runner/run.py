"""A contest as its user sees it: where it is played, its progress, its forfeits and Ctrl-C."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

import click

from nlk_client.folders import positions_folder
from nlk_lab.bots.loading import BadBot
from nlk_lab.runner.local import LocalRunner, prepare_machine
from nlk_lab.runner.options import ContestOptions
from nlk_lab.runner.plan import Batch, Plan
from nlk_lab.runner.progress import Progress
from nlk_lab.runner.results import ForfeitRecord, Result, RunError
from nlk_net.bots.failure import BotFailure
from nlk_net.io.positions import failure_report, save_position
from nlk_net.text import harmless_lines


class Runner(Protocol):
    """A runner has batches played, on this machine or on a cluster."""

    def play(self, batches: Iterable[Batch]) -> Iterator[list[Result]]:
        """Yield the results in any order, and an empty list now and then while none come."""

    def close(self) -> None: ...


class Run:
    """A contest that is being played. `running` makes one."""

    def __init__(self, plan: Plan, runner: Runner, progress: Progress) -> None:
        self.progress = progress
        self._plan = plan
        self._runner = runner
        self._explained: set[int] = set()

    def play(self, batches: Iterable[Batch]) -> Iterator[Result]:
        """Yield the results in any order. The caller counts the games in `progress`.

        Raises `BadBot` if a bot cannot play at all, unless the plan disqualifies such bots.
        """
        for results in self._runner.play(batches):
            for result in results:
                if not self._plan.hands_out:
                    for output in result.output.values():
                        click.echo(harmless_lines(output), err=True, nl=False)
                if result.forfeit and result.forfeit.final and not self._plan.disqualifies:
                    raise BadBot(harmless_lines(self._why_it_cannot_play(result)))
                yield result
            self.progress.show()

    def _why_it_cannot_play(self, result: Result) -> str:
        assert result.forfeit
        assert result.loser is not None
        reason, details = result.forfeit.reason, result.forfeit.details
        source = self._plan.entrants[result.loser].source
        return details if source in details else f"{source} {reason}. {details}"

    def explain_first_forfeit(self, result: Result) -> None:
        """Print what went wrong, if this result is the first forfeit of its bot."""
        forfeit, bot = result.forfeit, result.loser
        if forfeit is None or bot is None or bot in self._explained:
            return
        self._explained.add(bot)
        entrant = self._plan.entrants[bot]
        if entrant.file and forfeit.position:
            failure = BotFailure(entrant.source, forfeit.reason, forfeit.details, forfeit.position)
            text = failure_report(failure, positions_folder())
        else:
            text = harmless_lines(f"{entrant.source} {forfeit.reason}. {forfeit.details}".strip())
        self.progress.clear()
        click.echo(f"{text}\nIt forfeits that game. Later forfeits are only recorded.\n", err=True)


@contextmanager
def running(plan: Plan, options: ContestOptions, progress: Progress) -> Iterator[Run]:
    """Keep a runner for the length of the block, which Ctrl-C ends quietly. Raises `RunError`."""
    with suppress(KeyboardInterrupt), closing(_open_runner(plan, options)) as runner:
        try:
            yield Run(plan, runner, progress)
        finally:
            progress.clear()


def _open_runner(plan: Plan, options: ContestOptions) -> Runner:
    if options.scheduler is None:
        prepare_machine(plan)
        return LocalRunner(plan, options.jobs)
    if not find_spec("distributed"):
        raise RunError('--scheduler needs Dask. In a clone, run: pip install ".[cluster]"')
    from nlk_lab.runner.cluster import ClusterRunner  # Dask is optional, and slow to import.

    return ClusterRunner(plan, options.scheduler)


def record_forfeit(result: Result, folder: Path | None = None) -> ForfeitRecord:
    """Return the record of a forfeit, and save its position if the folder can be written."""
    forfeit = result.forfeit
    assert forfeit
    assert result.loser is not None
    record = ForfeitRecord(
        bot=result.loser,
        game=result.number,
        reason=forfeit.reason,
        details=harmless_lines(forfeit.details),
        position=None,
        file=None,
    )
    if forfeit.position:
        record.position = forfeit.position.turn().game().to_text()
        failure = BotFailure("", forfeit.reason, forfeit.details, forfeit.position)
        with suppress(OSError):
            path = save_position(folder or positions_folder(), forfeit.position, failure)
            record.file = str(path)
    return record

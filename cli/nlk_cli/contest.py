"""The options and the handling of errors that the commands arena, compare and tournament share."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from nlk_cli import options
from nlk_cli.running import reporting_bot_errors, terminate_on_hang_up
from nlk_lab.processes import CannotRun
from nlk_lab.runner.plan import COMMAND_PREFIX
from nlk_lab.runner.results import RunError

_MAX_GAMES = 10**8


def _entrant(text: str) -> object:
    if text.startswith(COMMAND_PREFIX):
        return text
    return options.BOT(text)


ENTRANT = options.Parsed("BOT", _entrant)

_SHARED_OPTIONS = [
    click.option(
        "--seed", metavar="TEXT", help="Repeat a run. Default: a new seed, which is shown."
    ),
    click.option(
        "--jobs",
        type=click.IntRange(1, 1024),
        metavar="N",
        help="Games at once. Default: one a core.",
    ),
    options.rule("A house rule."),
    options.seconds(
        "--move-seconds",
        5,
        "A bot that takes longer over a move forfeits the game; 0 for no limit.",
    ),
    click.option(
        "--memory",
        type=click.IntRange(64, 1 << 20),
        metavar="MIB",
        help="The most memory for each bot. Default: 1024 in a sandbox, and otherwise no limit.",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster."),
    options.as_json,
]

against = click.option(
    "--against",
    type=ENTRANT,
    multiple=True,
    default=["normal"],
    help="Fills the other seats. Several fill them in turn. Default: normal.",
)
sandbox = click.option(
    "--sandbox", is_flag=True, help="Run each bot in a sandbox, as a tournament does."
)


def shared_options(command: options.F) -> options.F:
    """Give a command --json, and an option for each field of `ContestOptions`."""
    for option in reversed(_SHARED_OPTIONS):
        command = option(command)
    return command


def games(default: int, help: str, least: int = 1) -> Callable[[options.F], options.F]:
    number = click.IntRange(least, _MAX_GAMES)
    return click.option(
        "--games", type=number, metavar="N", default=default, help=f"{help} Default: {default}."
    )


@contextmanager
def handling_signals_and_errors() -> Iterator[None]:
    """Treat every way of being stopped as Ctrl-C, and turn a contest's errors into messages."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    terminate_on_hang_up()
    try:
        with reporting_bot_errors():
            yield
    except (RunError, CannotRun) as error:
        raise click.ClickException(str(error)) from None

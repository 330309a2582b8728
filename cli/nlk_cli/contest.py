"""What `nlk arena`, `nlk compare` and `nlk tournament` share."""

import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import click

from nlk_cli import options

ENTRANT = options.Parsed("BOT", lambda text: text if text[:4] == "cmd:" else options.BOT(text))

_SHARED = [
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
    click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster."),
    options.as_json,
]

against = click.option(
    "--against", type=ENTRANT, default="normal", show_default=True, help="Fills the other seats."
)


def shared_options(command: options.F) -> options.F:
    for option in reversed(_SHARED):
        command = option(command)
    return command


def games(default: int, help: str, least: int = 1) -> Callable[[options.F], options.F]:
    number = click.IntRange(least, 10**8)
    return click.option(
        "--games", type=number, metavar="N", default=default, help=f"{help} Default: {default}."
    )


@contextmanager
def contest() -> Iterator[None]:
    """Every way of being stopped counts as Ctrl-C, and errors become messages."""
    from nlk_cli.running import reporting_bot_errors, terminate_on_hang_up
    from nlk_lab.processes import CannotRun
    from nlk_lab.runner.results import RunError

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    terminate_on_hang_up()
    try:
        with reporting_bot_errors():
            yield
    except (RunError, CannotRun) as error:
        raise click.ClickException(str(error)) from None


def show(summary: object, lines: Iterable[str], *, as_json: bool) -> None:
    import json

    import msgspec

    click.echo(json.dumps(msgspec.to_builtins(summary)) if as_json else "\n".join(lines))

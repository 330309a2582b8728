"""Running a command to its end: signals, exit statuses and errors."""

import signal
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeAlias

import click
import trio

from nlk_client.errors import ClientError, LinkNeeded, PasswordNeeded, ungrouped
from nlk_client.folders import positions_folder
from nlk_client.i18n import tr
from nlk_lab.bots.loading import BadBot
from nlk_net.bots.failure import BotFailure
from nlk_net.io.positions import failure_report
from nlk_net.text import harmless

Runner: TypeAlias = Callable[[Callable[[], Awaitable[None]]], object]

_PASSWORD_TRIES = 3


async def until_interrupted(work: Callable[[], Awaitable[None]]) -> None:
    """Do the work until it ends or Ctrl-C cancels it.

    SIGTERM ends the whole program instead, so that a client does not give up its seat.
    """
    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        async with trio.open_nursery() as nursery:

            async def watch() -> None:
                if await anext(signals) == signal.SIGTERM:
                    raise SystemExit(0)
                nursery.cancel_scope.cancel()

            nursery.start_soon(watch)
            await work()
            nursery.cancel_scope.cancel()


def run_client(
    main: Callable[[str | None], Awaitable[None]], password: str | None, runner: Runner = trio.run
) -> None:
    """Run `main(password)`. At a terminal, ask for the password if the host wants another."""
    for tries_left in reversed(range(_PASSWORD_TRIES + 1)):
        try:
            run(partial(main, password), runner)
        except ClientError as error:
            can_ask = tries_left > 0 and sys.stdin is not None and sys.stdin.isatty()
            if not (isinstance(error, PasswordNeeded) and error.takes_password and can_ask):
                raise click.ClickException(str(error)) from error
            if password is not None or isinstance(error, LinkNeeded):
                click.echo(error, err=True)
            password = harmless(click.prompt(tr("Password"), hide_input=True))
        else:
            return


def run(main: Callable[[], Awaitable[None]], runner: Runner = trio.run) -> None:
    """Run `main`, and raise a task's error by itself instead of in an exception group."""
    with ungrouped():
        runner(main)


def hang_ups() -> list[signal.Signals]:
    """Return the signal that a closed terminal sends, or none on Windows and under `nohup`."""
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        return [signal.SIGHUP]
    return []


def terminate_on_hang_up() -> None:
    """Turn a closed terminal into SIGTERM, so that a command can end the processes it started."""
    for number in hang_ups():
        signal.signal(number, lambda *_: signal.raise_signal(signal.SIGTERM))


@contextmanager
def reporting_bot_errors() -> Iterator[None]:
    """Print why a bot could not be loaded or has failed, and exit with status 1."""
    try:
        yield
    except BadBot as error:
        click.echo(f"Error: {error}", err=True)
        raise click.exceptions.Exit(1) from None
    except BotFailure as failure:
        click.echo(failure_report(failure, positions_folder()), err=True)
        raise click.exceptions.Exit(1) from None

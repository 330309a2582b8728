"""Running a command under trio, with clean exits and one-line errors."""

import signal
import sys
from collections.abc import Awaitable, Callable

import click
import trio

from nlk_client.errors import ClientError, PasswordNeeded


async def until_interrupted(work: Callable[[], Awaitable[None]]) -> None:
    """Ctrl-C ends the work and returns. SIGTERM ends the program, so a seat is not given up."""
    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        async with trio.open_nursery() as nursery:

            async def watch() -> None:
                if await anext(signals) == signal.SIGTERM:
                    raise SystemExit(0)
                nursery.cancel_scope.cancel()

            nursery.start_soon(watch)
            await work()
            nursery.cancel_scope.cancel()


def run_client(main: Callable[[str | None], Awaitable[None]], password: str | None) -> None:
    """Run `main(password)`. At a terminal, ask for the password if the host wants one."""
    try:
        try:
            run(lambda: main(password))
        except PasswordNeeded:
            if not (sys.stdin and sys.stdin.isatty()):
                raise
            typed = click.prompt("Password", hide_input=True)
            run(lambda: main(typed))
    except ClientError as error:
        raise click.ClickException(str(error)) from None


def run(main: Callable[[], Awaitable[None]]) -> None:
    """`trio.run`, but the first of a group of exceptions is raised alone."""
    try:
        trio.run(main)
    except BaseExceptionGroup as group:
        error: BaseException = group
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        raise error from error.__cause__

"""Running a command under trio, with clean exits and one-line errors."""

import signal
from collections.abc import Awaitable, Callable

import click
import trio

from nlk_client import ClientError


async def interrupted() -> None:
    """Wait for Ctrl-C or SIGTERM."""
    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        await anext(signals)


def run_client(main: Callable[[], Awaitable[None]]) -> None:
    """Run until it returns, or until Ctrl-C or SIGTERM cancels it."""

    async def cancel_on_signal(scope: trio.CancelScope) -> None:
        await interrupted()
        scope.cancel()

    async def supervised() -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(cancel_on_signal, nursery.cancel_scope)
            await main()
            nursery.cancel_scope.cancel()

    run(supervised)


def run(main: Callable[[], Awaitable[None]]) -> None:
    try:
        trio.run(main)
    except BaseExceptionGroup as group:
        error: BaseException = group
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, ClientError):
            raise click.ClickException(str(error)) from None
        if isinstance(error, BrokenPipeError | KeyboardInterrupt):
            raise error from None  # click ends quietly on these
        raise

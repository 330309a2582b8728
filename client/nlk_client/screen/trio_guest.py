"""Trio and Textual in one thread: asyncio is the host loop, and trio its guest."""

import asyncio
import contextvars
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import trio
from textual.app import App

from nlk_client import i18n


@asynccontextmanager
async def guest_run(main: Callable[[], Awaitable[None]]) -> AsyncIterator[asyncio.Future[Any]]:
    """Run `main` under trio during the block. The future says when it has finished."""
    loop = asyncio.get_running_loop()
    finished: asyncio.Future[Any] = loop.create_future()
    scope = trio.CancelScope()

    async def cancellable() -> None:
        with scope:
            await main()

    trio.lowlevel.start_guest_run(
        cancellable,
        run_sync_soon_threadsafe=loop.call_soon_threadsafe,
        run_sync_soon_not_threadsafe=loop.call_soon,
        done_callback=finished.set_result,
        host_uses_signal_set_wakeup_fd=True,
    )
    try:
        yield finished
    finally:
        if not finished.done():
            scope.cancel()
        (await asyncio.shield(finished)).unwrap()


def run_as_guest(main: Callable[[], Awaitable[None]]) -> None:
    """Like `trio.run`, but `main` may call `show_while`."""

    async def host() -> None:
        async with guest_run(main) as finished:
            await asyncio.shield(finished)

    asyncio.run(host())


async def show_while(
    app: App[None], work: Callable[[], Awaitable[None]] = trio.sleep_forever
) -> None:
    """From trio: run the app and the work until either ends. The terminal is restored by then."""
    closed, working = trio.Event(), trio.CancelScope()

    def on_closed(_task: object) -> None:
        closed.set()
        working.cancel()

    loop = asyncio.get_running_loop()
    started = trio.Event()

    async def on_started(_pilot: object) -> None:
        started.set()

    # In a context of its own, or its tasks would think that they run under trio.
    context = contextvars.Context()
    context.run(i18n.current_translator().use)
    task = loop.create_task(app.run_async(auto_pilot=on_started), context=context)
    task.add_done_callback(on_closed)
    try:
        with working:
            await started.wait()
            await work()
    finally:
        app.call_later(app.exit)
        with trio.CancelScope(shield=True):
            await closed.wait()
    task.result()
    if app.return_code:
        raise SystemExit(app.return_code)

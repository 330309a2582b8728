"""Running trio and Textual in one thread.

The client is written for trio, but Textual needs asyncio. With a thread for each, all that they
share would need a lock. Instead we use trio's guest mode: asyncio owns the thread, and trio runs
its tasks in short steps, as callbacks on asyncio's loop. Only one side runs at a time, so either
may read the scene and call the other's synchronous functions, such as `trio.Event.set`. Neither
may await anything of the other's.

`run_as_guest` starts both loops, and takes the place of `trio.run`. Inside it, `show_while` runs a
Textual app as an asyncio task, for as long as some work under trio lasts.
"""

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

    async def cancellable_main() -> None:
        with scope:
            await main()

    trio.lowlevel.start_guest_run(
        cancellable_main,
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
        outcome = await asyncio.shield(finished)
        outcome.unwrap()  # This raises whatever `main` raised.


def run_as_guest(main: Callable[[], Awaitable[None]]) -> None:
    """Run `main` as `trio.run` would, but so that it may call `show_while`."""

    async def wait_under_asyncio() -> None:
        async with guest_run(main) as finished:
            await asyncio.shield(finished)

    asyncio.run(wait_under_asyncio())


async def show_while(
    app: App[None], work: Callable[[], Awaitable[None]] = trio.sleep_forever
) -> None:
    """Run the app and the work until either ends, and return once the terminal is restored.

    Call this from trio. The work starts when the app has, and is cancelled if the app closes.
    """
    started = trio.Event()
    closed = trio.Event()
    work_scope = trio.CancelScope()

    async def on_started(_pilot: object) -> None:
        started.set()

    def on_closed(_task: object) -> None:
        closed.set()
        work_scope.cancel()

    # The app gets an empty context, or its tasks would think that they run under trio.
    context = contextvars.Context()
    context.run(i18n.current_translator().use)
    loop = asyncio.get_running_loop()
    task = loop.create_task(app.run_async(auto_pilot=on_started), context=context)
    task.add_done_callback(on_closed)
    try:
        with work_scope:
            await started.wait()
            await work()
    finally:
        app.call_later(app.exit)
        with trio.CancelScope(shield=True):
            await closed.wait()
    task.result()  # This raises whatever the app raised.
    if app.return_code:
        raise SystemExit(app.return_code)

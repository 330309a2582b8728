"""Searching without holding up the client."""

from collections.abc import Callable
from typing import TypeVar

import trio

T = TypeVar("T")


async def compute(function: Callable[..., T], *arguments: object, apart: bool = False) -> T:
    """In a thread, or `apart` in a process, since a thread slows down other sessions."""
    if not apart:
        return await trio.to_thread.run_sync(function, *arguments, abandon_on_cancel=True)
    import anyio.to_process

    anyio.to_process.current_default_process_limiter().total_tokens = 1
    return await anyio.to_process.run_sync(function, *arguments)
